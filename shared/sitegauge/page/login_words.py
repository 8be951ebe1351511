"""Lists what forms call themselves, by language. The lists are model-written.

Phrases are in lower case and joined by `|`. A `*` stands for any ending.
"""

from typing import NamedTuple


class Words(NamedTuple):
    log_in: str
    sign_up: str
    other: str
    """Forms that look like a log-in and are none: a reset, a change, a newsletter."""


WORDS = {
    "en": Words(
        "log in|login|log on|logon|sign in|signin|sign on|welcome back|authenticate",
        "sign up|signup|register|registration|create account|create an account|create your account|join|get started",
        "reset|recover|forgot|change|update|save|delete|subscribe|newsletter|invite|set password|new password",
    ),
    "ar": Words("تسجيل الدخول|دخول", "إنشاء حساب|حساب جديد|التسجيل", "إعادة تعيين|استعادة|تغيير|حفظ|اشترك|النشرة"),
    "bg": Words(
        "вход|влез|влезте|влизане", "регистрация|регистрирай|създай", "възстанов*|смяна|промяна|абонира*|бюлетин"
    ),
    "cs": Words("přihlásit|přihlášení", "registr*|zaregistr*|vytvořit účet", "obnov*|změn*|uložit|odběr*|odebírat"),
    "da": Words("log ind|log på", "opret|registrer*", "nulstil*|skift|gem|tilmeld*|nyhedsbrev*"),
    "de": Words(
        "anmelden|anmeldung|einloggen",
        "registrieren|registrierung|konto erstellen|konto anlegen",
        "zurücksetzen|vergessen|ändern|speichern|löschen|abonnieren|newsletter*",
    ),
    "el": Words("σύνδεση|είσοδος|συνδεθείτε", "εγγραφή|δημιουργία λογαριασμού", "επαναφορά|αλλαγή|αποθήκευση"),
    "es": Words(
        "iniciar sesión|inicia sesión|inicio de sesión|acceder|entrar|ingresar",
        "registr*|regístr*|crear cuenta|crear una cuenta",
        "restablecer|recuperar|cambiar|guardar|eliminar|suscr*|boletín",
    ),
    "fa": Words("ورود|وارد شوید", "ثبت نام|ایجاد حساب", "بازیابی|تغییر|ذخیره|خبرنامه"),
    "fi": Words("kirjaudu|kirjautuminen", "rekisteröi*|luo tili", "palauta|vaihda|tallenna|tilaa|uutiskirje*"),
    "fr": Words(
        "connexion|connecter|connectez|identifier|identifiez",
        "inscription|inscrire|inscrivez|créer un compte|créer mon compte",
        "réinitialis*|oublié|modifier|changer|enregistrer|supprimer|abonne*|infolettre",
    ),
    "he": Words("התחברות|התחבר|כניסה", "הרשמה|הירשם|צור חשבון", "איפוס|שחזור|שינוי|שמור|ניוזלטר"),
    "hi": Words("लॉग इन|लॉगिन|साइन इन", "साइन अप|पंजीकरण|रजिस्टर|खाता बनाएं", "रीसेट|बदलें|सहेजें|सदस्यता"),
    "hu": Words(
        "bejelentkez*|belép*", "regisztr*|fiók létrehozása", "visszaállít*|módosít*|mentés|feliratkoz*|hírlev*"
    ),
    "id": Words("masuk", "daftar|buat akun", "atur ulang|ubah|simpan|berlangganan|langganan"),
    "it": Words(
        "accedi|accesso|entra",
        "registrati|registrazione|crea account|crea un account",
        "reimposta|recupera|cambia|modifica|salva|elimina|iscriviti",
    ),
    "ja": Words(
        "ログイン|サインイン", "登録|アカウントを作成|アカウント作成", "再設定|リセット|変更|保存|削除|購読|メルマガ"
    ),
    "ko": Words("로그인", "회원가입|가입|계정 만들기", "재설정|변경|저장|삭제|구독|뉴스레터"),
    "nl": Words(
        "inloggen|aanmelden",
        "registreren|registreer|account aanmaken|account maken",
        "herstel*|vergeten|wijzig*|opslaan|verwijder*|inschrijven|nieuwsbrief",
    ),
    "no": Words("logg inn|logg på|innlogging", "registrer*|opprett", "tilbakestill*|endre|lagre|abonner|nyhetsbrev*"),
    "pl": Words("zaloguj|logowanie", "zarejestruj|rejestracja|załóż konto|utwórz konto", "zresetuj|zmień|zapisz|usuń"),
    "pt": Words(
        "entrar|iniciar sessão|acessar|aceder",
        "cadastr*|regist*|criar conta|criar uma conta",
        "redefinir|recuperar|alterar|salvar|guardar|excluir|assinar|subscrever",
    ),
    "ro": Words("autentificare|conectare|intră în cont", "înregistr*|creează cont|cont nou", "reset*|schimb*|abon*"),
    "ru": Words(
        "войти|вход|авторизация",
        "регистрация|зарегистрироваться|создать аккаунт",
        "восстанов*|сброс*|изменить|сменить|сохранить|удалить|подпис*|рассылк*",
    ),
    "sv": Words("logga in|inloggning", "registrera|skapa konto", "återställ*|ändra|byt|spara|prenumerera|nyhetsbrev*"),
    "th": Words("เข้าสู่ระบบ|ลงชื่อเข้าใช้", "สมัครสมาชิก|ลงทะเบียน|สร้างบัญชี", "รีเซ็ต|เปลี่ยน|บันทึก|ข่าวสาร"),
    "tr": Words("giriş|oturum aç*", "kaydol|kayıt ol|üye ol|hesap oluştur", "sıfırla*|değiştir|kaydet|abone|bülten*"),
    "uk": Words(
        "увійти|вхід|ввійти", "реєстрація|зареєструватися|створити", "віднов*|скинути|змінити|зберегти|підпис*"
    ),
    "vi": Words("đăng nhập", "đăng ký|tạo tài khoản", "đặt lại|khôi phục|đổi|lưu|bản tin"),
    "zh": Words("登录|登錄|登入|登陆", "注册|註冊|创建账|建立帳", "重置|重設|找回|修改|更改|保存|删除|订阅|訂閱"),
}
WORDS["nb"] = WORDS["nn"] = WORDS["no"]
