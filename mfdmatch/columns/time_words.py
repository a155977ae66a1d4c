"""The words that dates and clocks are written with, and the symbol that each has in a shape."""

from functools import cache

from mfdmatch.columns.shapes import Vocabulary, vocabulary

AM, PM = 1, 2
ZONE_AT_UTC = 64  # a zone's value is this plus its offset in quarter hours
VALUED_SYMBOLS = "9MBQaAZ"
_MOST_STRAYS = 4

# English first, then German, French, Spanish, Italian, Portuguese, Dutch, Nordic, Polish and Russian.
_MONTHS = (
    "jan january januar jänner jän janvier janv enero ene gennaio janeiro januari stycznia января январь янв",
    "feb february febr februar février févr fév febrero febbraio fevereiro februari lutego февраля февраль фев",
    "mar march märz maerz mär mrz mars marzo março maart mrt marts marca марта март мар",
    "apr april avril avr abril abr aprile kwietnia апреля апрель апр",
    "may mai mayo maggio maio mei maj maja мая май",
    "jun june juni juin junio giugno giu junho czerwca июня июнь июн",
    "jul july juli juillet juil julio luglio julho lipca июля июль июл",
    "aug august août agosto augustus augusti sierpnia августа август авг",
    "sep september sept septembre septiembre settembre setembro września сентября сентябрь сен сент",
    "oct october oktober okt octobre octubre ottobre ott outubro października октября октябрь окт",
    "nov november novembre noviembre novembro listopada ноября ноябрь ноя нояб",
    "dec december dezember dez décembre déc diciembre dic dicembre dezembro desember grudnia декабря декабрь дек",
)
_ALSO_ENGLISH = {"gen": 1, "mag": 5, "lug": 7, "ago": 8, "set": 9, "out": 10}  # `Gen 2` is no date
_WEEKDAYS = """
    monday tuesday wednesday thursday friday saturday sunday mon tue tues wed thu thur thurs fri sat sun
    montag dienstag mittwoch donnerstag freitag samstag sonntag mo di mi do fr sa so
    lundi mardi mercredi jeudi vendredi samedi dimanche lun mer jeu ven sam dim
    lunes martes miércoles jueves viernes sábado domingo mié jue vie sáb dom
    lunedì martedì mercoledì giovedì venerdì sabato domenica gio segunda terça quarta quinta sexta feira
    maandag dinsdag woensdag donderdag vrijdag zaterdag zondag
"""
_FILLERS = "of the on at de del le el il den um à às las alle om kl г года r hrs"
# Hours east of UTC. A shared name takes its commonest meaning (CST), or is left out if it has none (IST).
_ZONES = {
    "z ut utc gmt wet": 0,
    "bst cet mez wat": 1,
    "cest mesz eet sast": 2,
    "eest msk": 3,
    "pkt": 5,
    "ict wib": 7,
    "hkt sgt awst": 8,
    "jst kst": 9,
    "acst": 9.5,
    "aest": 10,
    "acdt": 10.5,
    "aedt": 11,
    "nzst": 12,
    "nzdt": 13,
    "ndt": -2.5,
    "adt brt": -3,
    "nst": -3.5,
    "ast edt": -4,
    "est cdt": -5,
    "cst mdt": -6,
    "mst pdt": -7,
    "pst akdt": -8,
    "akst": -9,
    "hst": -10,
}


@cache
def time_words() -> Vocabulary:
    entries = [
        ("am midnight 午前 上午 오전", "A", AM),
        ("pm noon 午後 下午 오후", "A", PM),
        ("a", "a", AM),
        ("p", "a", PM),
        ("m", "m", 0),
        ("t", "T", 0),
        ("h uhr", "H", 0),
        ("st nd rd th er º", "o", 0),
        *((name, "R", month) for name, month in _ALSO_ENGLISH.items()),
        (_WEEKDAYS, "W", 0),
        (_FILLERS, "f", 0),
        *((names, "Z", ZONE_AT_UTC + int(4 * hours)) for names, hours in _ZONES.items()),
    ]
    for month, names in enumerate(_MONTHS, 1):
        entries.append((names, "M", month))
        for name in names.split()[:2]:  # scraped cells lose the break between a clock and its date: `1:55pDec 1`
            entries += [(f"a{name} am{name}", "B", month), (f"p{name} pm{name}", "Q", month)]
    return vocabulary(entries, _MOST_STRAYS)
