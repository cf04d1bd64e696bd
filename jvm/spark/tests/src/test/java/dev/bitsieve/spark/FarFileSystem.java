package dev.bitsieve.spark;

import java.io.IOException;
import java.net.URI;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSInputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;

/** Local files under the scheme "far", whose streams are counted and can be made to fail. */
public final class FarFileSystem extends RawLocalFileSystem {
  static final String SETTING = "fs.far.impl=" + FarFileSystem.class.getName();

  static final AtomicInteger OPEN_STREAMS = new AtomicInteger();
  static final AtomicInteger READS = new AtomicInteger();

  /** Called before each read. */
  interface Hook {
    void reading(long offset, int count) throws IOException;
  }

  static final Hook HARMLESS = (offset, count) -> {};

  static volatile Hook hook = HARMLESS;

  @Override
  public URI getUri() {
    return URI.create("far:///");
  }

  @Override
  public String getScheme() {
    return "far";
  }

  @Override
  public FSDataInputStream open(Path path, int bufferSize) throws IOException {
    return new FSDataInputStream(new Stream(super.open(path, bufferSize)));
  }

  private static final class Stream extends FSInputStream {
    private final FSDataInputStream local;
    private boolean closed;

    Stream(FSDataInputStream local) {
      this.local = local;
      OPEN_STREAMS.incrementAndGet();
    }

    @Override
    public int read() throws IOException {
      return local.read();
    }

    @Override
    public int read(byte[] into, int at, int count) throws IOException {
      READS.incrementAndGet();
      hook.reading(getPos(), count);
      return local.read(into, at, count);
    }

    @Override
    public void seek(long offset) throws IOException {
      local.seek(offset);
    }

    @Override
    public long getPos() throws IOException {
      return local.getPos();
    }

    @Override
    public boolean seekToNewSource(long offset) {
      return false;
    }

    @Override
    public void close() throws IOException {
      if (!closed) {
        closed = true;
        OPEN_STREAMS.decrementAndGet();
      }
      local.close();
    }
  }
}
