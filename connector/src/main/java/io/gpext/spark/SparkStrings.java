package io.gpext.spark;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Hands Spark what the scanner already knows about a string. */
public final class SparkStrings {
  /** Where Spark 4 remembers a string's length. Spark 3.5 counts anew each time. */
  private static final @Nullable VarHandle CHARACTER_COUNT = findCharacterCount();

  private SparkStrings() {}

  /** Spares Spark the counting of characters, which takes longer than reading the field did. */
  public static void setLength(UTF8String string, int codePoints) {
    if (CHARACTER_COUNT != null) {
      CHARACTER_COUNT.set(string, codePoints);
    }
  }

  private static @Nullable VarHandle findCharacterCount() {
    try {
      return MethodHandles.privateLookupIn(UTF8String.class, MethodHandles.lookup())
          .findVarHandle(UTF8String.class, "numChars", int.class);
    } catch (ReflectiveOperationException e) {
      return null;
    }
  }
}
