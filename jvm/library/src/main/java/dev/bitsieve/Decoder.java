package dev.bitsieve;

import dev.bitsieve.Storage.Layout;
import java.lang.ref.Reference;

/** Checks the outputs of {@link Column#decode} and {@link Column#decodeSpans}, and fills them. */
final class Decoder {
  private Decoder() {}

  static Column values(Column source, long[] selection, Memory values, long[] validity) {
    Type type = source.storage.type;
    if (type.bits == 0) {
      throw new IllegalArgumentException("decode takes numbers, BOOL and codes, not " + type);
    }
    // Bits are written a word at a time.
    long capacity =
        type == Type.BOOL ? values.size() / Long.BYTES * 64 : values.size() * 8 / type.bits;
    Storage flat = new Storage(type, Layout.FLAT, source.storage.unit, 0, values, null, null);
    return decode(source, selection, flat, capacity, validity);
  }

  static Column spans(
      Column source, long[] selection, int[] starts, int[] lengths, long[] validity) {
    Storage page = source.storage;
    if (page.type != Type.BYTES) {
      throw new IllegalArgumentException("decodeSpans takes strings, not " + page.type);
    }
    Storage spans =
        new Storage(
            Type.BYTES,
            Layout.SPANS32,
            page.unit,
            0,
            Memory.of(starts),
            page.data,
            Memory.of(lengths));
    return decode(source, selection, spans, Math.min(starts.length, lengths.length), validity);
  }

  private static Column decode(
      Column source, long[] selection, Storage storage, long capacity, long[] validity) {
    if (!source.storage.isParquet() && source.storage.layout != Layout.RUN_ENDS) {
      throw new IllegalArgumentException("the column is not encoded");
    }
    if (selection != null) {
      Masks.check("selection", selection, source.rows());
    }
    Nulls nulls = null;
    if (source.nulls != null) {
      if (validity == null) {
        throw new IllegalArgumentException("validity: a column with nulls needs one");
      }
      nulls = new Nulls(Memory.of(validity), 0, false);
      capacity = Math.min(capacity, 64L * validity.length);
    }
    checkOutputs(
        source, selection, storage.values, storage.sizes, nulls == null ? null : nulls.memory);

    NativeLibrary.require();
    int room = (int) Math.min(capacity, source.rows());
    Batch input = new Batch(source);
    Batch output = new Batch(new Column(storage, 0, room, nulls, null));
    try {
      int rows = Native.decode(input.fields, input.arrays, selection, output.fields, output.arrays);
      return new Column(storage, 0, rows, nulls, source.dictionary);
    } finally {
      Reference.reachabilityFence(input);
      Reference.reachabilityFence(output);
    }
  }

  /** Refuses outputs that overlap an input or each other: writing could undo a check. */
  private static void checkOutputs(Column source, long[] selection, Memory... outputs) {
    for (int index = 0; index < outputs.length; index++) {
      Memory output = outputs[index];
      if (output == null) {
        continue;
      }
      output.checkWritable();
      boolean overlaps = source.reads(output) || selection != null && output.array == selection;
      for (int earlier = 0; earlier < index; earlier++) {
        overlaps |= output.overlaps(outputs[earlier]);
      }
      if (overlaps) {
        throw new IllegalArgumentException("an output overlaps an input or another output");
      }
    }
  }
}
