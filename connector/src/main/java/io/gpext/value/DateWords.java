package io.gpext.value;

import java.time.DayOfWeek;
import java.time.Month;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The names of months, weekdays and time zones, in lower case. */
final class DateWords {
  /** Each line is an offset or a region, and the abbreviations that PostgreSQL gives to it. */
  private static final String ZONE_ABBREVIATIONS =
      """
      -11:00 nut
      -10:00 ckt hst taht
      -09:30 mart
      -09:00 akst gamt
      -08:00 akdt pst
      -07:00 mst pdt
      -06:00 cst galt mdt
      -05:00 act cdt cot est pet
      -04:00 amt ast bot edt gyt
      -03:30 nft nst
      -03:00 adt arst art bra brt clst fkst fkt gft pmst pyst uyt wgt
      -02:30 ndt
      -02:00 brst fnt pmdt uyst wgst
      -01:00 azot egt fnst
      +00:00 azost egst gmt uct ut utc wet z zulu
      +01:00 bst cet met mez wat wetdst
      +02:00 bdst cest cetdst eet ist mest mesz metdst sast
      +03:00 eat eest eetdst fet idt msk volt
      +03:30 irt
      +04:00 msd mut ret sct
      +04:30 aft
      +05:00 mawt must mvt pkt tft tjt tmt uzt
      +05:30 lkt
      +05:45 npt
      +06:00 almt bdt btt iot kgst pkst uzst xjt
      +06:30 mmt
      +07:00 almst cxt davt ict wast
      +08:00 awst bnt bort cct hkt myt pht sgt wadt
      +08:45 acwst
      +09:00 awsst jayt jst kst pwt ulast wdt
      +09:30 acst cast
      +10:00 aest chut ddut kdt ligt mpt pgt trut yapt
      +10:30 acdt acsst cadt lhst sadt
      +11:00 aedt aesst kost lhdt pont vut
      +12:00 fjt gilt mht nzst nzt tvt wakt wft
      +12:45 chast
      +13:00 fjst nzdt phot tkt tot
      +13:45 chadt
      +14:00 lint
      America/Asuncion pyt
      America/Caracas vet
      America/Santiago clt
      Asia/Anadyr anast anat
      Asia/Baku azst azt
      Asia/Bishkek kgt
      Asia/Irkutsk irkst irkt
      Asia/Kamchatka petst pett
      Asia/Krasnoyarsk krast krat
      Asia/Magadan magst magt
      Asia/Novosibirsk novst novt
      Asia/Omsk omsst omst
      Asia/Tbilisi gest get
      Asia/Ulaanbaatar ulat
      Asia/Vladivostok vlast vlat
      Asia/Yakutsk yakst yakt
      Asia/Yekaterinburg yekst yekt
      Asia/Yerevan amst
      Pacific/Easter easst east
      """;

  private static final Map<String, Integer> MONTHS = new HashMap<>(Map.of("sept", 9));
  private static final Set<String> WEEKDAYS =
      new HashSet<>(List.of("tues", "weds", "thur", "thurs"));
  private static final Map<String, String> ZONES = new HashMap<>();

  static {
    for (Month month : Month.values()) {
      namesOf(month).forEach(name -> MONTHS.put(name, month.getValue()));
    }
    for (DayOfWeek weekday : DayOfWeek.values()) {
      WEEKDAYS.addAll(namesOf(weekday));
    }
    ZoneId.getAvailableZoneIds().forEach(id -> ZONES.put(id.toLowerCase(Locale.ROOT), id));
    for (String line : ZONE_ABBREVIATIONS.lines().toList()) {
      List<String> words = List.of(line.split(" ", -1));
      words.subList(1, words.size()).forEach(name -> ZONES.put(name, words.get(0)));
    }
  }

  private DateWords() {}

  /** 1 to 12, or 0 if the word is no month. */
  static int month(String word) {
    return MONTHS.getOrDefault(word, 0);
  }

  static boolean isWeekday(String word) {
    return WEEKDAYS.contains(word);
  }

  static @Nullable ZoneId zone(String word) {
    String id = ZONES.get(word);
    return id == null ? null : ZoneId.of(id);
  }

  private static List<String> namesOf(Enum<?> constant) {
    String name = constant.name().toLowerCase(Locale.ROOT);
    return List.of(name, name.substring(0, 3));
  }
}
