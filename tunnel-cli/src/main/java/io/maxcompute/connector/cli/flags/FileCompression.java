package io.maxcompute.connector.cli.flags;

import java.util.zip.Deflater;

/**
 * How unload compresses its files.
 *
 * @param level of deflate; zero for none
 * @param oneMember whether a file is one gzip member, rather than one for each block
 */
public record FileCompression(int level, boolean oneMember) {
  public static final FileCompression NONE = new FileCompression(0, false);

  public static FileCompression of(Flags flags) {
    String name =
        flags.choice(
            Flag.COMPRESS,
            "true",
            "false",
            "NONE",
            "GZIP",
            "GZIP_FAST",
            "GZIP_MORE",
            "GZIP_BEST",
            "GZIP_STREAM",
            "GZIP_STREAM_FAST",
            "GZIP_STREAM_MORE",
            "GZIP_STREAM_BEST");
    int level =
        name.endsWith("BEST")
            ? Deflater.BEST_COMPRESSION
            : name.endsWith("MORE") ? 6 : Deflater.BEST_SPEED;
    return name.startsWith("GZIP") ? new FileCompression(level, name.contains("STREAM")) : NONE;
  }
}
