package io.gpext.location;

import io.gpext.error.GpextException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PrivilegedAction;
import java.util.Base64;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.security.UserGroupInformation;

/**
 * The file systems of tables that have settings of their own. Hadoop's cache goes by host alone,
 * which would hand one table's credentials to the next.
 */
final class Connections {
  private static final Map<Key, Connection> OPEN = new ConcurrentHashMap<>();

  private record Key(URI root, UserGroupInformation caller, Access access) {}

  private record Connection(FileSystem fileSystem, UserGroupInformation user) {}

  private Connections() {}

  /** The configuration is asked for only to open a new connection. */
  static FileSystem get(URI root, Access access, Supplier<Configuration> configuration)
      throws IOException {
    Key key = new Key(root, UserGroupInformation.getCurrentUser(), access);
    try {
      Connection connection = OPEN.computeIfAbsent(key, absent -> open(key, configuration.get()));
      if (access.keytab() != null) {
        connection.user().checkTGTAndReloginFromKeytab();
      }
      return connection.fileSystem();
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  private static Connection open(Key key, Configuration configuration) {
    String name = key.access().user();
    String keytab = key.access().keytab();
    UserGroupInformation user =
        name == null
            ? key.caller()
            : keytab == null
                ? UserGroupInformation.createRemoteUser(name)
                : logIn(name, keytab, configuration);
    PrivilegedAction<FileSystem> connect =
        () -> {
          try {
            return FileSystem.newInstance(key.root(), configuration);
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        };
    return new Connection(user.doAs(connect), user);
  }

  private static synchronized UserGroupInformation logIn(
      String principal, String keytab, Configuration configuration) {
    try {
      // Hadoop speaks Kerberos only once it is on for the JVM. The login user is settled by now.
      if (!UserGroupInformation.isSecurityEnabled()) {
        UserGroupInformation.getLoginUser();
        Configuration security = new Configuration(configuration);
        security.set("hadoop.security.auth_to_local.mechanism", "MIT");
        UserGroupInformation.setConfiguration(security);
      }
      // Readable by its owner alone, and kept because renewing a ticket reads it again.
      Path file = Files.createTempFile("gpext", ".keytab");
      file.toFile().deleteOnExit();
      Files.write(file, Base64.getMimeDecoder().decode(keytab));
      return UserGroupInformation.loginUserFromKeytabAndReturnUGI(principal, file.toString());
    } catch (IOException | IllegalArgumentException e) {
      throw new GpextException(
          "Cannot log in as " + principal + ". Check the keytab and krb5.conf. " + e.getMessage(),
          e);
    }
  }
}
