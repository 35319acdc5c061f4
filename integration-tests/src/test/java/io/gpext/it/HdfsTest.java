package io.gpext.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;

/** Files and error logs on a real HDFS. */
class HdfsTest extends SparkTest {
  @Test
  void readsSplitsAndLogsRejects() throws IOException {
    try (MiniDFSCluster hdfs =
        new MiniDFSCluster.Builder(new Configuration(), dir.toFile()).build()) {
      String root = hdfs.getURI().toString();
      try (OutputStream out = hdfs.getFileSystem().create(new Path("/in/day=1/a.csv"))) {
        out.write(numbered(1200, 400).getBytes(UTF_8));
      }
      splitEvery(3000);
      Dataset<Row> data =
          reader("n INT, t STRING", "rejectLimit=4", "errorLog=" + root + "/log")
              .load(root + "/in");

      assertThat(rows(data.groupBy("day").count())).containsExactly("1|1197");
      assertThat(rows(errors(root + "/log").select("linenum")))
          .containsExactly("400", "800", "1200");
    }
  }
}
