package io.gpext.infer;

import io.gpext.error.GpextException;
import io.gpext.location.FileFinder.Found;
import io.gpext.location.ListedFile;
import io.gpext.location.Parallel;
import io.gpext.record.Layout;
import io.gpext.stream.Listing;
import io.gpext.stream.Opener;
import io.gpext.stream.Parts;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/**
 * About a megabyte from across the input: the starts of some files, and stretches within them.
 *
 * @param isWhole whether that is all of the input
 */
record Sample(List<Excerpt> excerpts, boolean isWhole) {
  private static final int BYTES = 1024 * 1024;
  private static final int MOST_EXCERPTS = 32;

  /** The start of a file grows until it has so many records, if they are long. */
  private static final int LEAST_LINES = 4;

  private record Place(ListedFile file, long offset, int length) {}

  static Sample of(Listing listing, Layout layout) {
    List<ListedFile> files = listing.entries().stream().map(Found::file).toList();
    List<ListedFile> chosen = spread(files);
    List<Place> places = new ArrayList<>();
    long total = chosen.stream().mapToLong(ListedFile::length).sum();
    for (ListedFile file : chosen) {
      boolean isAsStored = listing.isAsStored(file);
      int share = total <= BYTES && isAsStored ? (int) file.length() : BYTES / chosen.size();
      boolean seeks = file.length() > share && isAsStored && layout.isSplittable();
      int later = seeks ? MOST_EXCERPTS / chosen.size() : 0;
      int head = later == 0 ? share : Math.max(share / 4, share / (later + 1));
      places.add(new Place(file, 0, head));
      for (int i = 1; i <= later; i++) {
        int length = (share - head) / later;
        places.add(new Place(file, head + (file.length() - head) * i / later - length, length));
      }
    }
    try {
      List<Excerpt> excerpts =
          Parallel.flatMap(places, place -> List.of(read(place, listing.opener(), layout)));
      boolean hasAll = excerpts.stream().allMatch(part -> part.startsFile() && part.endsFile());
      return new Sample(excerpts, hasAll && chosen.size() == files.size());
    } catch (IOException e) {
      throw new GpextException(e.getMessage() == null ? e.toString() : e.getMessage(), e);
    }
  }

  List<Excerpt> heads() {
    return excerpts.stream().filter(Excerpt::startsFile).toList();
  }

  private static List<ListedFile> spread(List<ListedFile> files) {
    int count = Math.min(files.size(), MOST_EXCERPTS);
    return IntStream.range(0, count)
        .mapToObj(i -> files.get((int) ((files.size() - 1L) * i / Math.max(1, count - 1))))
        .toList();
  }

  private static Excerpt read(Place place, Opener opener, Layout layout) throws IOException {
    for (int length = place.length; ; length *= 4) {
      try (Parts parts = opener.open(place.file);
          InputStream stream = Objects.requireNonNull(parts.next()).open(place.offset)) {
        byte[] bytes = stream.readNBytes(length);
        Excerpt excerpt =
            new Excerpt(place.file.path().toString(), bytes, place.offset == 0, stream.read() < 0);
        if (excerpt.endsFile()
            || place.offset > 0
            || length > layout.maxRecordSize() / 16
            || excerpt.lines(layout, LEAST_LINES).size() == LEAST_LINES) {
          return excerpt;
        }
      } catch (IOException e) {
        throw new IOException("Cannot read " + place.file.path() + ": " + e, e);
      }
    }
  }
}
