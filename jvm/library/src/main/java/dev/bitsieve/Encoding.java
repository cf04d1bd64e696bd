package dev.bitsieve;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;

/** Java values as the bytes that the native library reads. */
final class Encoding {
  private Encoding() {}

  /** Encodes strictly, since {@code getBytes} would turn a lone surrogate into a '?' to match. */
  static byte[] utf8(String text) {
    try {
      ByteBuffer encoded = StandardCharsets.UTF_8.newEncoder().encode(CharBuffer.wrap(text));
      byte[] bytes = new byte[encoded.remaining()];
      encoded.get(bytes);
      return bytes;
    } catch (CharacterCodingException failure) {
      throw new IllegalArgumentException("the text has an unpaired surrogate", failure);
    }
  }

  static byte[] integer(Type type, BigInteger value) {
    if (!type.isSigned() && !type.isUnsigned()) {
      throw new IllegalArgumentException(type + " is not an integer type");
    }
    boolean fits =
        type.isSigned()
            ? value.bitLength() < type.bits
            : value.signum() >= 0 && value.bitLength() <= type.bits;
    if (!fits) {
      throw new IllegalArgumentException(value + " does not fit in " + type);
    }
    byte[] bytes = new byte[type.bits / 8];
    boolean littleEndian = ByteOrder.nativeOrder() == ByteOrder.LITTLE_ENDIAN;
    for (int i = 0; i < bytes.length; i++) {
      bytes[littleEndian ? i : bytes.length - 1 - i] = value.shiftRight(8 * i).byteValue();
    }
    return bytes;
  }
}
