"""The words by which a link shows that it acts. All the lists are model-written."""

import re

# "logout", "logOut", "do_logout" and "userLogout", but not "blogouting" or "catalog-outlet".
LOG_OUT_IN_ADDRESS = re.compile(
    r"(?:(?<![a-zA-Z])|(?<=[a-z])(?=[A-Z])|(?<=do)|(?<=user))"
    r"(?i:(?:log|sign)[-_ ]?(?:out|off)|end[-_]?session|sessions?/(?:destroy|delete)|abmelden|ausloggen|uitloggen"
    r"|d[eé]connexion|cerrar[-_]?sesi[oó]n|wyloguj)(?![a-z])"
)
LOG_OUT_CAPTION = re.compile(
    r"\W*(?:(?:log|sign) ?(?:me )?(?:out|off)|end session|abmelden|ausloggen|(?:se |me )?déconne\w+"
    r"|cerrar sesión|salir|sair|terminar sessão|esci|disconnetti|uitloggen|afmelden|logga ut|logg ut|log ud"
    r"|kirjaudu ulos|wyloguj|odhlásit|kijelentkezés|deconectare|çıkış|oturumu kapat|выйти|выход|вийти|вихід|изход"
    r"|αποσύνδεση|تسجيل الخروج|خروج|התנתק\w*|लॉग आउट|साइन आउट|keluar|đăng xuất|ออกจากระบบ"
    r"|ログアウト|サインアウト|로그아웃|退出(?:登录)?|登出|注销)(?!\w)"
)

ENGLISH_VERBS = frozenset(
    """delete remove destroy erase purge wipe trash untrash discard restore revert rollback undo undelete
    activate deactivate enable disable toggle uninstall approve unapprove reject publish unpublish unarchive
    unblock ban unban suspend unlock revoke regenerate subscribe unsubscribe unfollow unwatch upvote downvote
    unspam resend restart reboot shutdown terminate truncate flush dismiss duplicate impersonate refund""".split()
)
# To delete, remove, switch on, switch off, approve, publish, restore and cancel, as a button says it.
_OTHER_VERBS = """
    löschen loeschen entfernen aktivieren deaktivieren genehmigen freigeben veröffentlichen wiederherstellen stornieren
    supprimer effacer retirer activer désactiver approuver publier restaurer rétablir résilier
    eliminar borrar quitar suprimir activar desactivar aprobar publicar restaurar
    excluir apagar remover deletar ativar desativar aprovar
    elimina eliminare cancella rimuovi cestina attiva disattiva approva pubblica ripristina
    verwijder verwijderen activeren deactiveren inschakelen uitschakelen goedkeuren publiceren herstellen
    radera aktivera inaktivera avaktivera godkänn publicera återställ
    slett slet fjern aktiver deaktiver godkjenn godkend publiser udgiv gjenopprett gendan
    poista aktivoi hyväksy julkaise palauta
    usuń usun skasuj włącz wyłącz aktywuj dezaktywuj zatwierdź opublikuj przywróć
    smazat odstranit odebrat aktivovat deaktivovat schválit publikovat
    törlés törlése eltávolítás eltávolítása bekapcsolás kikapcsolás jóváhagyás közzététel visszaállítás
    șterge şterge sterge elimină activează dezactivează aprobă publică restaurează
    sil kaldır etkinleştir onayla yayımla yayınla
    удалить убрать включить отключить выключить активировать деактивировать одобрить опубликовать восстановить
    видалити вилучити увімкнути вимкнути активувати деактивувати схвалити опублікувати відновити
    изтрий изтриване премахни премахване активиране деактивиране одобряване публикуване възстановяване
    διαγραφή αφαίρεση ενεργοποίηση απενεργοποίηση έγκριση δημοσίευση επαναφορά
    حذف احذف إزالة تفعيل تعطيل موافقة نشر استعادة מחק מחיקה למחוק הסר הסרה הפעל השבת שחזר
    हटाएं हटाएँ हटायें मिटाएं मिटाएँ hapus buang aktifkan nonaktifkan setujui terbitkan pulihkan xóa xoá gỡ
"""
VERBS = ENGLISH_VERBS | frozenset(_OTHER_VERBS.split())
# These are phrases, or belong to scripts that put no space between words. They stand at a caption's start or end.
VERB_PHRASES = tuple(
    """ta bort,devre dışı bırak,kích hoạt,vô hiệu hóa,phê duyệt,khôi phục,सक्रिय करें,निष्क्रिय करें,प्रकाशित करें,\
mark as read,mark as unread,mark as done,mark as spam,mark all,\
to trash,to the trash,to cart,to basket,empty cart,clear cache,run now,log in as,login as,ลบ,เปิดใช้งาน,\
ปิดใช้งาน,อนุมัติ,กู้คืน,削除,削除する,消去,有効化,無効化,承認する,復元,ゴミ箱へ移動,삭제,삭제하기,제거,활성화,승인,복원,删除,\
刪除,移除,启用,啟用,禁用,停用,批准,还原,移至回收站""".split(",")
)
AMBIGUOUS_VERBS = frozenset(
    """cancel reset clear empty close reopen archive block lock spam accept decline confirm follow like star watch vote
    send run start stop kill drop install upgrade update save move merge clone copy hide pin unpin mark set add pay
    retry sync rebuild resolve complete rm""".split()
)
"""These are also nouns, or lead back from a form. They count only where they apply to a numbered thing."""
VERBS_BEFORE_A_NOUN = frozenset("cancel close reopen reset clear accept decline confirm".split())
"""Those of the ambiguous verbs that make a command with a second word: "Cancel order", but not "Star Wars"."""
VERBS_ENDING_A_PATH = frozenset("clear kill rebuild retry sync".split())
"""Those that act without a number too, as in `/cache/clear`."""
SYMBOLS = frozenset("🗑❌✕✖×")

PROSE = frozenset("a an the your how why what when you about vs guide tutorial".split())
"""A title has such words, and a command does not."""
READING_SECTIONS = frozenset(
    "blog news article articles doc docs documentation help faq guide guides manual kb support wiki tutorials".split()
)

ACTION_PARAMETERS = frozenset("action act do op operation cmd command task fn func method mode".split())
TEXT_PARAMETERS = frozenset(
    """q s query search keyword keywords term status state filter tab tag category cat topic title slug name id
    sort order orderby by lang ns idx media image file""".split()
)
"""Their values say what to show, whichever words they hold."""
SCREEN_PARAMETERS = frozenset("view type section".split())
"""With "trash" or "publish" these name a list. With any other verb they may act."""
IDENTIFYING_PARAMETERS = (
    TEXT_PARAMETERS
    | SCREEN_PARAMETERS
    | frozenset(
        """ids uid uuid guid oid pk sku ref rev revision commit sha from to v ver version build etag color colour cursor
    after before page offset start marker continue user author product item order post path url gclid fbclid
    challenge""".split()
    )
)
"""Their values may look random without being keys."""
