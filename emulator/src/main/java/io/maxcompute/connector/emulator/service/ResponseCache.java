package io.maxcompute.connector.emulator.service;

import io.maxcompute.connector.emulator.http.Reply;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Keeps encoded downloads, so that a benchmark measures its client and not the encoding here. */
final class ResponseCache {
  private record Entry(List<byte[]> chunks, long bytes) {}

  private final long capacity;
  private final Map<Object, Entry> entries = new LinkedHashMap<>(16, 0.75f, true);
  private long bytes;

  ResponseCache(long capacity) {
    this.capacity = capacity;
  }

  /** A body that replays the response of this key, or else writes and keeps it. */
  Reply.Body through(Object key, Reply.Body encoder) {
    if (capacity == 0) {
      return encoder;
    }
    return out -> {
      Entry entry = get(key);
      if (entry == null) {
        Recorder recorder = new Recorder(out);
        encoder.writeTo(recorder);
        if (recorder.size <= capacity) {
          put(key, new Entry(recorder.chunks, recorder.size));
        }
      } else {
        for (byte[] chunk : entry.chunks) {
          out.write(chunk);
        }
      }
    };
  }

  private synchronized @Nullable Entry get(Object key) {
    return entries.get(key);
  }

  private synchronized void put(Object key, Entry entry) {
    if (entries.putIfAbsent(key, entry) == null) {
      bytes += entry.bytes;
    }
    for (Iterator<Entry> oldest = entries.values().iterator(); bytes > capacity; oldest.remove()) {
      bytes -= oldest.next().bytes;
    }
  }

  private final class Recorder extends FilterOutputStream {
    final List<byte[]> chunks = new ArrayList<>();
    long size;

    Recorder(OutputStream out) {
      super(out);
    }

    @Override
    public void write(int b) throws IOException {
      write(new byte[] {(byte) b}, 0, 1);
    }

    @Override
    public void write(byte[] data, int offset, int length) throws IOException {
      out.write(data, offset, length);
      size += length;
      if (size <= capacity) {
        chunks.add(Arrays.copyOfRange(data, offset, offset + length));
      } else {
        chunks.clear();
      }
    }
  }
}
