package dev.bitsieve.bench;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.URI;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSInputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;

/** Local files under the scheme "slow", as a model of an object store: each request waits. */
public final class SlowFileSystem extends RawLocalFileSystem {
  private static final long WAIT_MILLIS = 20;

  /**
   * A read this small waits only after a seek, since Spark reads page indexes a few bytes at a
   * time.
   */
  private static final int BUFFERED_BYTES = 4096;

  @Override
  public URI getUri() {
    return URI.create("slow:///");
  }

  @Override
  public String getScheme() {
    return "slow";
  }

  @Override
  public FSDataInputStream open(Path path, int bufferSize) throws IOException {
    return new FSDataInputStream(new Stream(super.open(path, bufferSize)));
  }

  private static final class Stream extends FSInputStream {
    private final FSDataInputStream local;
    private boolean hasMoved = true;

    Stream(FSDataInputStream local) {
      this.local = local;
    }

    private void request() throws IOException {
      hasMoved = false;
      try {
        Thread.sleep(WAIT_MILLIS);
      } catch (InterruptedException interrupted) {
        throw new InterruptedIOException();
      }
    }

    @Override
    public int read() throws IOException {
      if (hasMoved) {
        request();
      }
      return local.read();
    }

    @Override
    public int read(byte[] into, int at, int count) throws IOException {
      if (hasMoved || count > BUFFERED_BYTES) {
        request();
      }
      return local.read(into, at, count);
    }

    @Override
    public void seek(long offset) throws IOException {
      hasMoved |= offset != getPos();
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
      local.close();
    }
  }
}
