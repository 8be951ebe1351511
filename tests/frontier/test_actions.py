"""Which links may act. The examples are model-written, after the addresses of well-known applications."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitegauge.frontier.actions import without_keys
from sitegauge.frontier.restraint import Restraint
from sitegauge.page.document import Document
from sitegauge.page.urls import resolve

SITE = "https://app.test/"


def is_left_alone(address, caption="More", attributes=""):
    restraint = Restraint(lambda url: url.startswith(SITE))
    restraint.read(Document(f'<a href="{address}" {attributes}>{caption}</a>'.encode(), SITE))
    return restraint.refuses(resolve(SITE, address))


KEYED = """/x?_wpnonce=1234567890 /x?sesskey=Ab3dE9xQ1z /x?zork=9f8e7d6c5b /x?k=Zk3-Qp9vLx2TbW7m /x?csrf_token=abcdefgh
    /x?0123456789abcdef0123456789abcdef=1 /x?a=b;e4f1=0123456789abcdef /x;jsessionid=A1B2C3D4E5 /x/key/9f8e7d6c5b4a/
    /x?token=123e4567-e89b-12d3-a456-426614174000 /x?code=9f8e7d6c5b /photo.png?_wpnonce=9f8e7d6c5b""".split()
ACTING = """/posts/5/delete /delete/5 /deleteUser.php?id=1 /user_delete?id=1 /x?action=trash /x?do=revert /x?del=3
    /x?fn[delete]=1 /x?task=articles.unpublish /orders/7/cancel /x?op=close&id=3 /#/users/5/remove /beitrag/5/löschen
    /x?action=deletecomment /logout /x?title=Special:UserLogout /blog/5/delete-post /x?r=post/delete
    /pixel.gif?action=delete /удалить/5 /cache/clear /x?action=reset /x?view=delete&id=3
    /files/delete/report.pdf /delUser?id=1 /support/sign-out /news/delete-all /admin/news/delete-old""".split()
READING = """/x?page=2&sort=title&order=desc /x?id=507f1f77bcf86cd799439011 /p/123e4567-e89b-12d3-a456-426614174000
    /x?thing=123e4567-e89b-12d3-a456-426614174000 /blog/how-to-delete-a-post /docs/delete-old-branches /how-to-log-out
    /x?post_status=trash /search?q=delete /search?q=logout /x?post=5&action=edit /archive/2024 /img/delete.png
    /x?cursor=eyJpZCI6MTIzfQ9x /x?pageToken=Zk3Qp9vLx2TbW7m /commit/9f8e7d6c5b4a /x?day=2024-05-06T10:00:00Z
    /x?deleted=1 /app.css?h=9f8e7d6c5b /x?theme=twentytwentyone /x?session_id=12 /x?product=iPhone15ProMax /delivery
    /authorize?client_id=a&nonce=9f8e7d6c5b /callback?code=9f8e7d6c5b&state=Zk3Qp9vLx2TbW7m /x?sectok=
    /2024/05/delete-old-files/ /es/del-campo /x?view=trash /x?action=add /plugins/subscribe/app.js""".split()


@pytest.mark.parametrize("address", KEYED + ACTING + READING)
def test_addresses(address):
    assert is_left_alone(address) == (address not in READING)


@pytest.mark.parametrize("address", KEYED)
def test_keys_are_masked(address):
    assert "[redacted]" in without_keys(SITE + address[1:])


@pytest.mark.parametrize(
    "caption",
    """Delete,Move to Trash,Cancel order,Mark as read,Sign out,Beitrag löschen,Supprimer,Eliminar,Excluir,Elimina,\
Verwijderen,Ta bort,Slett,Slet,Poista,Usuń,Smazat,Törlés,Șterge,Sil,Удалить,Видалити,Изтрий,Διαγραφή,حذف,מחק,हटाएं,\
Delete your account,Delete “A tale of the sea” permanently,Delete (3),🗑,SİL,\
Hapus,Xóa,ลบ,削除,삭제,删除,<img alt=Remove>,<i class='fa fa-trash'></i>""".split(","),
)
def test_captions_that_act(caption):
    assert is_left_alone("/x/5", caption)


@pytest.mark.parametrize(
    "caption",
    [
        "How to delete a post",
        "Deleting files",
        "Trash (3)",
        "Edit",
        "Next",
        "Add new",
        "Star Wars",
        "Mark Ashton",
        "Del Monte",
        "删除文章的方法",
    ],
)
def test_captions_that_read(caption):
    assert not is_left_alone("/x/5", caption)


def test_markup():
    acting = ["data-method=delete", "data-turbo-method=POST", "data-confirm=Sure?", "hx-delete=/x"]
    for attributes in [*acting, "onclick=\"return confirm('Sure?')\""]:
        assert is_left_alone("/x/5", attributes=attributes), attributes
    for attributes in ["data-method=get", "onclick=track()", "class=remove-underline", "hx-get=/x"]:
        assert not is_left_alone("/x/5", attributes=attributes), attributes


def test_a_record_that_shares_its_address_with_a_delete_link_is_read():
    for second, expected in (("data-confirm=Sure? data-method=delete", False), ("", True)):
        restraint = Restraint(bool)
        restraint.read(Document(f"<a href=/x/5>Show</a><a href=/x/5 {second}>Delete</a>".encode(), SITE))
        assert restraint.refuses(f"{SITE}x/5") == expected


@given(st.lists(st.sampled_from([*"/?&=;#%-_.[]é5", "delete", "token", "key", "9f8e7d6c5b"])).map("".join))
def test_any_address_can_be_judged_and_masked(text):
    url = resolve(SITE, f"/x{text}")
    Restraint(bool).refuses(url)
    assert without_keys(without_keys(url)) == without_keys(url)
