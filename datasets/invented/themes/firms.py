"""Firms beside their branches, their sisters and strangers of the same legal form, in several scripts."""

from collections.abc import Iterator
from functools import partial

from datasets.generator import Row
from datasets.invented.countries import Land, choices, slug
from datasets.invented.plans import Pen, Plan, Planner, Thing, some
from datasets.invented.words import World


def _directory(w: World, ties: list[str]) -> Plan:
    land, incorporated = Land(w), w.pick([0, 0.5, 1, 1])
    trades = land.trades + w.phrases(w.pick([0, 30, 200]), 1, 1)

    def firm(place: Thing, stem: str, trade: str, legal_form: list[str]) -> Thing:
        return place | {
            "stem": stem,
            "trade": trade,
            "legal_form": legal_form,
            "phone": land.phone(place),
            "tax": w.code("#########"),
        }

    def firms() -> Iterator[Thing]:
        while True:
            legal_form = w.zipf(land.legal_forms) if w.chance(incorporated) else []
            first = firm(land.address(), land.firm_stem(), w.pick(trades), legal_form)
            yield first
            if w.chance(w.look_alikes):
                tie = w.pick(ties)
                place = first if tie == "sister" and w.chance(0.4) else land.address(first)
                yield firm(place, first["stem"], w.pick(trades) if tie == "sister" else first["trade"], legal_form)

    def write(thing: Thing, pen: Pen) -> Row:
        name, tax = f"{thing['stem']} {thing['trade']}", thing["tax"]
        written = name.replace("&", pen.style("and", ("&", "and")))
        return {
            "firm": land.write_firm(name, thing["legal_form"], pen) if thing["legal_form"] else written,
            **land.write_address(thing, pen),
            "phone": land.write_phone(thing["phone"], pen),
            "category": thing["trade"],
            "website": pen.style("site", ("www.{}.com", "{}.com", "https://www.{}.com/")).format(slug(name)),
            "registration": pen.style("tax", (tax, f"{tax[:2]}-{tax[2:]}", land.country.locale[3:] + tax)),
        }

    typed = ("firm", "street", "address", "city")
    if "branch" in ties:
        telling = ["firm", w.pick(["street", "street", "address"])]
        extra = some(w, phone=0.8, category=0.3, website=0.3)
        extra += some(w, city=0.9, postcode=0.5, region=0.2) * ("street" in telling)
        return Plan(firms(), write, ("stem", "trade", "street"), telling, extra, typed)
    extra = some(w, city=0.5) if w.chance(0.7) else some(w, city=0.9, street=0.7, phone=0.5, registration=0.4)
    return Plan(firms(), write, ("stem", "trade"), ["firm"], extra, typed, bare=len(extra) < 2)


_HANZI = (
    "华中天海金东新安宏泰恒盛达通龙瑞丰永嘉祥鑫源博远信德利兴隆昌"
    "明光辉创美佳康福顺凯腾飞宇航润和力诚正大长江山林星云科联众汇洋春秋宝玉富"
)
_KANJI = "山田川本中村大小高井藤野松木石原森池橋東西南北日光和三丸富士栄昭平成協新明豊太陽旭菱友永吉岡島崎宮長谷"
_KANA = "アイウエオカキクケコサシスセソタチテトナニノハヒフホマミムメモラリルレロン"
_HANGUL = "한대삼성현동신우진영광명태화정일세아미래경남서부산금호제국청해"
_RUSSIAN = "ал бор век гра дом ин кам лес мир нов ор про рос сиб тех ур фин строй торг газ мет снаб транс агро ком"
_SYLLABLES = {
    "cyrillic": _RUSSIAN.split(),
    "chinese": _HANZI, "japanese": _KANJI, "korean": _HANGUL,
}  # fmt: skip
_LONG_FORMS = {
    "latin": choices(
        "{} Gesellschaft mit beschränkter Haftung|{} GmbH; {} Spółka z ograniczoną odpowiedzialnością|{} Sp. z o.o.;"
        "Société à responsabilité limitée {}|SARL {}|{} SARL; {} Sociedad Anónima de Capital Variable|{} S.A. de C.V.;"
        "Limited Liability Company {}|LLC {}|{} LLC; Sabiedrība ar ierobežotu atbildību {}|SIA {}|{}, SIA;"
        "Joint Stock Company {}|JSC {}|{} JSC; {} Private Limited|{} Pvt. Ltd.; Uždaroji akcinė bendrovė {}|UAB {}"),
    "cyrillic": choices(
        'Общество с ограниченной ответственностью "{}"|ООО "{}"|ООО «{}»|{}, ООО;'
        'Акционерное общество "{}"|АО "{}"|{} АО;'
        'Товариство з обмеженою відповідальністю "{}"|ТОВ "{}"|ТОВ {}; Публичное акционерное общество "{}"|ПАО {}'),
    "chinese": choices("{}有限责任公司|{}有限公司|{}公司; {}股份有限公司|{}股份公司; {}集团有限公司|{}(集团)有限公司"),
    "japanese": choices(
        "株式会社{}|(株){}|㈱{}|株式会社 {}; {}株式会社|{}(株)|{}㈱; 有限会社{}|(有){}; 合同会社{}|(同){}"),
    "korean": choices("주식회사 {}|(주){}|㈜{}; {} 주식회사|{}(주); 유한회사 {}|(유){}"),
}  # fmt: skip


def _coined(w: World, script: str) -> str:
    if script == "latin":
        return w.brand()
    parts = _KANA if script == "japanese" and w.chance(0.3) else _SYLLABLES[script]
    return "".join(w.random.choices(parts, k=w.between(3, 5) if parts is _KANA else w.between(2, 4))).capitalize()


def _legal_forms(w: World) -> Plan:
    script = w.pick(["latin", *_LONG_FORMS])
    forms, towns = w.random.sample(_LONG_FORMS[script], w.between(1, 3)), [_coined(w, script) for _ in range(20)]

    def firms() -> Iterator[Thing]:
        while True:
            yield {"stem": _coined(w, script), "form": w.zipf(forms), "city": w.zipf(towns)}

    def write(firm: Thing, pen: Pen) -> Row:
        form = "{}" if pen.slips(0.15) else pen.style("form", [firm["form"][0], *firm["form"]])
        return {"firm": form.format(firm["stem"]), "city": firm["city"]}

    return Plan(firms(), write, ("stem",), ["firm"], some(w, city=0.4), ("firm",), bare=True)


_EAST_ASIAN = {
    "chinese": (
        "北京 上海 广州 深圳 杭州 成都 武汉 南京 天津 苏州",
        "科技 贸易 实业 电子 机械 建筑 食品 物流 化工 纺织 医药 投资",
        ("{0}市{1}路{2}号{3}室", "{0}{1}路{2}号{3}", "{1}路{2}-{3}"),
        "华華 东東 龙龍 达達 兴興 大太 天夫 力刀 贸貿 电電 明朋",
    ),
    "japanese": (
        "東京 大阪 横浜 名古屋 神戸 京都 福岡 札幌 仙台 広島",
        "工業 商事 製作所 建設 電機 産業 運輸 食品 印刷 化学 鉄工所 物産",
        ("{0}市{1}町{2}丁目{3}番地", "{0}市{1}町{2}-{3}", "{1}町{2}ノ{3}"),
        "大太 日目 本木 工エ カ力 ロ口 ニ二 ソン シツ 高髙 崎﨑 栄榮 鉄鐵 田由",
    ),
}
_NUMERALS = [
    str.maketrans("0123456789", digits) for digits in ("0123456789", "０１２３４５６７８９", "〇一二三四五六七八九")
]


def _scanned_directories(w: World) -> Plan:
    script, misread = w.pick(list(_EAST_ASIAN)), w.scale(0.01, 0.1)
    towns, trades, layouts, shapes = _EAST_ASIAN[script]
    towns, trades, alphabet = towns.split(), trades.split(), _SYLLABLES[script]
    twins, roads = {pair[0]: pair[1] for pair in shapes.split()}, [_coined(w, script)[:2] for _ in range(150)]

    def firms() -> Iterator[Thing]:
        while True:
            stem, town, form = _coined(w, script), w.zipf(towns), w.zipf(_LONG_FORMS[script])
            for _ in w.siblings(3):
                yield {
                    "name": town * (script == "chinese") + stem + w.pick(trades),
                    "form": form,
                    "place": (town, w.zipf(roads, 10), w.between(1, 9), w.between(1, 400)),
                    "capital": int(w.scale(1, 500)) * 10,
                    "director": "".join(w.random.choices(alphabet, k=w.between(3, 4))),
                    "year": w.between(1950, 2020),
                    "month": w.between(1, 12),
                    "phone": w.code("0##-####-####"),
                }

    def scanned(character: str) -> str:
        if character in twins and w.chance(3 * misread):
            return twins[character]
        return w.pick([w.pick(alphabet), "", f"{character} "]) if w.chance(misread / 2) else character

    def write(firm: Thing, pen: Pen) -> Row:
        numerals = _NUMERALS[(pen.source + shift) % 3]
        row = {
            "firm": pen.style("form", firm["form"]).format(firm["name"]), "director": firm["director"],
            "address": pen.habit("address", layouts).format(*firm["place"]), "phone": firm["phone"],
            "founded": pen.habit("founded", ("{}年{}月", "{}.{}", "{}")).format(firm["year"], firm["month"]),
            "capital": pen.habit("capital", ("{}万", "{}0000", "{}0千")).format(firm["capital"]),
        }  # fmt: skip
        return {name: "".join(map(scanned, text.translate(numerals))) for name, text in row.items()}

    shift, extra = w.between(0, 2), some(w, director=0.6, phone=0.3, founded=0.5, capital=0.5)
    return Plan(firms(), write, ("name",), ["firm", "address"], extra, sources=2, cardinality="1:1")


TIDY: dict[str, Planner] = {
    "branches": partial(_directory, ties=["branch"]),
    "sister_firms": partial(_directory, ties=["sister"]),
    "suppliers": partial(_directory, ties=["branch", "sister"]),
    "legal_forms": _legal_forms,
}
THEMES: dict[str, Planner] = {"scanned_directories": _scanned_directories}
