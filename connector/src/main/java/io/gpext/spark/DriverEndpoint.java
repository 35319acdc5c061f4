package io.gpext.spark;

import io.gpext.error.GpextException;
import java.io.Serializable;
import java.lang.ref.Cleaner;
import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import org.apache.spark.SparkEnv;
import org.apache.spark.rpc.IsolatedThreadSafeRpcEndpoint;
import org.apache.spark.rpc.RpcCallContext;
import org.apache.spark.rpc.RpcEndpointRef;
import org.apache.spark.rpc.RpcEnv;
import org.apache.spark.util.RpcUtils;
import org.apache.spark.util.ThreadUtils;
import org.apache.spark.util.Utils;
import org.jspecify.annotations.Nullable;
import scala.PartialFunction;
import scala.reflect.ClassTag;
import scala.runtime.AbstractPartialFunction;
import scala.runtime.BoxedUnit;

/**
 * Carries a {@link DriverHandle}'s calls over Spark's own RPC, and so under its authentication.
 * Messages travel as bytes, because Spark's RPC threads cannot see classes that came with --jars.
 */
final class DriverEndpoint implements IsolatedThreadSafeRpcEndpoint {
  /** Unique, since sessions may each load gpext in a class loader of their own. */
  private static final String NAME = "gpext-" + UUID.randomUUID();

  private static final Map<String, WeakReference<Object>> TARGETS = new ConcurrentHashMap<>();
  private static final Cleaner CLEANER = Cleaner.create();

  /** Calls may write to a file system, which must not hold up other scans. */
  private static final ExecutorService WORKERS =
      ThreadUtils.newDaemonCachedThreadPool("gpext-driver", 64, 60);

  private static WeakReference<RpcEnv> servedEnv = new WeakReference<>(null);

  private final RpcEnv rpcEnv;

  private record Request(String id, DriverHandle.Call<?, ?> call) implements Serializable {}

  private DriverEndpoint(RpcEnv rpcEnv) {
    this.rpcEnv = rpcEnv;
  }

  /** Returns the name of the endpoint that serves the target. */
  static synchronized String register(String id, Object target) {
    RpcEnv current = SparkEnv.get().rpcEnv();
    if (servedEnv.get() != current) {
      current.setupEndpoint(NAME, new DriverEndpoint(current));
      servedEnv = new WeakReference<>(current);
    }
    TARGETS.put(id, new WeakReference<>(target));
    CLEANER.register(target, () -> TARGETS.remove(id));
    return NAME;
  }

  /** The target, if this JVM is the driver's. */
  static @Nullable Object find(String id) {
    WeakReference<Object> target = TARGETS.get(id);
    return target == null ? null : target.get();
  }

  static Object ask(String endpoint, String id, DriverHandle.Call<?, ?> call) {
    SparkEnv env = SparkEnv.get();
    RpcEndpointRef driver = RpcUtils.makeDriverRef(endpoint, env.conf(), env.rpcEnv());
    byte[] request = Utils.serialize(new Request(id, call));
    byte[] reply = driver.askSync(request, ClassTag.<byte[]>apply(byte[].class));
    Object answer = Utils.deserialize(reply, DriverEndpoint.class.getClassLoader());
    if (answer instanceof RuntimeException failure) {
      throw failure;
    }
    return answer;
  }

  @Override
  public RpcEnv rpcEnv() {
    return rpcEnv;
  }

  @Override
  public PartialFunction<Object, BoxedUnit> receiveAndReply(RpcCallContext context) {
    return new AbstractPartialFunction<>() {
      @Override
      public boolean isDefinedAt(Object message) {
        return message instanceof byte[];
      }

      @Override
      public BoxedUnit apply(Object message) {
        WORKERS.execute(() -> context.reply(Utils.serialize(answer((byte[]) message))));
        return BoxedUnit.UNIT;
      }
    };
  }

  @SuppressWarnings("unchecked") // A handle's calls fit its target.
  private static Object answer(byte[] message) {
    try {
      Request request = Utils.deserialize(message, DriverEndpoint.class.getClassLoader());
      Object target = find(request.id());
      return target == null
          ? new GpextException("The query that this task belongs to has ended.")
          : ((DriverHandle.Call<Object, Object>) request.call()).on(target);
    } catch (RuntimeException e) {
      return e;
    }
  }
}
