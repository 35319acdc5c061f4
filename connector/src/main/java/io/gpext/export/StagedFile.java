package io.gpext.export;

import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;

/**
 * A complete file that no reader can see yet.
 *
 * @param path where it belongs, relative to the target
 * @param staged its name in the job's directory
 * @param upload on an object store, the handles of its upload and then of each part, in Base64
 */
record StagedFile(String path, String staged, List<String> upload) implements Serializable {
  Stream<String> parents() {
    return TargetFiles.parentsOf(path);
  }

  String directory() {
    return path.substring(0, path.lastIndexOf('/') + 1);
  }
}
