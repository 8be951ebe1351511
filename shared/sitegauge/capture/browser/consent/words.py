"""Lists the words by which a consent banner is known, as patterns for JavaScript. They are model-written.

The text that they are matched against is in lower case. Most are stems, which fit any ending.
"""

_COOKIES = """cookie kakor eväste informasjonskaps vafrakök ciastecz süti çerez slapuk sīkdat sīkfail küpsis kolačić
    piškot galetes galletas témoins traceurs куки кукі бисквитк колачић クッキー 쿠키 คุกกี้ कुकी עוגיות کوکی
    تعريف.الارتباط"""

# These say that a site uses or stores something. They count only in a sentence about cookies.
_USES = """we.(?:also.|only.)?(?:use|set|store|serve) like.to.(?:use|set) site.uses app.uses use.of are.using
    verwende nutz(?:t|en) setz(?:t|en) utili[sz] usamos usiamo \\busa\\b gebruik använd bruger bruker käyt notar używa
    korzysta použív használ folos uporablja koristi naudoja izmanto kasuta kullan χρησιμοποι использ використов използва
    користи 使用 利用 사용 ใช้ उपयोग menggunakan sử.dụng ستخدم משתמש استفاده"""

_PRIVACY = """privacy consent gdpr tracking analytics personali[sz] third.part browsing your.experience best.experience
    personal.data datenschutz einwillig zustimmung confidentialité vie.privée données.personnelles privacidad
    consenso toestemming samtyck samtykke integritet personvern yksityisyy tietosuoj suostum prywatnoś zgod soukromí
    súkromi souhlas súhlas adatvéd hozzájárul confidențial consimț privatnost zasebnost privatum privātum privaatsus
    gizlilik απορρήτ συγκατάθεσ конфиденциальн персональн конфіденційн поверителност プライバシー 同意 隐私 隱私
    개인정보 ความเป็นส่วนตัว गोपनीयता privasi riêng.tư خصوصي פרטיות"""

# A word of a button's label begins with one of these.
_ACCEPTS = """accept agree allow got.it understood understand ok(?:ay|é|ej)?(?!\\p{L}) that.s.ok akzeptier zustimm
    annehm einverstanden verstanden erlaub accord compris autoris acept entendido aceit concordo entendi accett capito
    akkoord toestaan godkänn tillåt godta tillad hyväksy salli samþykk akcept zgadzam rozumiem přijm souhlas rozumím
    prija súhlas elfogad rendben acord prihva sprejm sutinku piekrīt nõustu kabul tamam αποδοχ αποδέχ συμφων приня
    принима соглас понятно хорошо ок(?!\\p{L}) прийня погодж приема прихва 동의 허용 수락 확인 स्वीकार setuju
    terima chấp.nhận đồng.ý قبول موافق أوافق אישור מסכים"""
_REFUSES = """reject decline deny refuse necessary essential ablehn rechaz rejeit rifiut weiger avvisa afvis hylkää
    odrzu odmítn elutasít respin reddet απόρριψ avslå atmest noraid keeldu отклон отказ відхил 거부 tolak từ.chối رفض"""
# These scripts put no spaces between words.
_ACCEPTS_ANYWHERE = "同意 承諾 許可 受け入れ 接受 允许 允許 知道了 ยอมรับ"
_REFUSES_ANYWHERE = "拒否 拒绝 拒絕 ปฏิเสธ"

_CLOSE = """[×✕✖x]$ close dismiss continue schlie fermer cerrar fechar chiudi sluit stäng luk sulje zamknij закры
    閉じる 关闭 닫기"""


def _any_of(words: str) -> str:
    return f"(?:{'|'.join(words.split())})"


_START = "(?<!\\p{L})"

PATTERNS = {
    "cookies": _any_of(_COOKIES),
    "uses": _any_of(_USES),
    "privacy": _any_of(_PRIVACY),
    "accept": f"{_START}{_any_of(_ACCEPTS)}|{_any_of(_ACCEPTS_ANYWHERE)}",
    "refuse": f"{_START}{_any_of(_REFUSES)}|{_any_of(_REFUSES_ANYWHERE)}",
    "close": _START + _any_of(_CLOSE),
}
