package io.gpext.location;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.zip.InflaterInputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.Lz4Codec;
import org.apache.hadoop.io.compress.SnappyCodec;
import org.apache.hadoop.util.ReflectionUtils;

/** Compression of a whole file. Each library comes with Spark and needs no native Hadoop. */
public enum Compression {
  NONE(),
  GZIP(".gz", ".gzip"),
  BZIP2(".bz2"),
  ZSTD(".zst", ".zstd"),
  ZLIB(".deflate"),
  /** In Hadoop's framing, as Spark and Hive write it. */
  SNAPPY(".snappy"),
  LZ4(".lz4");

  private static final int BUFFER = 64 * 1024;

  @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
  private final List<String> extensions;

  Compression(String... extensions) {
    this.extensions = List.of(extensions);
  }

  public static Compression of(String fileName) {
    String name = fileName.toLowerCase(Locale.ROOT);
    return Arrays.stream(values())
        .filter(compression -> compression.extensions.stream().anyMatch(name::endsWith))
        .findFirst()
        .orElse(NONE);
  }

  InputStream decompress(InputStream stream) throws IOException {
    InputStream buffered = this == NONE ? stream : new BufferedInputStream(stream, BUFFER);
    return switch (this) {
      case NONE -> stream;
      case GZIP -> gunzip(buffered);
      case BZIP2 -> new BZip2CompressorInputStream(buffered, true);
      case ZSTD -> new ZstdInputStreamNoFinalizer(buffered);
      case ZLIB -> new InflaterInputStream(buffered);
      case SNAPPY -> codec(SnappyCodec.class).createInputStream(buffered);
      case LZ4 -> codec(Lz4Codec.class).createInputStream(buffered);
    };
  }

  /** Unlike the JDK's reader, this one never takes a damaged later member for the file's end. */
  @SuppressWarnings("deprecation") // Its successor is missing from Spark 3.5.
  private static InputStream gunzip(InputStream stream) throws IOException {
    return new GzipCompressorInputStream(stream, true);
  }

  private static CompressionCodec codec(Class<? extends CompressionCodec> type) {
    return ReflectionUtils.newInstance(type, new Configuration(false));
  }
}
