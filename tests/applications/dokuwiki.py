"""A real DokuWiki: `with DokuWiki() as wiki`."""

import shutil
from hashlib import md5

from tests.applications.install import ROOT
from tests.applications.php import PASSWORD, USER, PhpApplication

_SETTINGS = """<?php
$conf['title'] = 'A test wiki';
$conf['savedir'] = './data';
$conf['useacl'] = 1;
$conf['superuser'] = '@admin';
$conf['updatecheck'] = 0;
$conf['dnslookups'] = 0;
$conf['subscribers'] = 1;
"""
_FILES_WITH_DEBIAN_PATHS = ("vendor/composer/*.php", "lib/exe/*.php", "inc/parserutils.php")


class DokuWiki(PhpApplication):
    def set_up(self):
        """Puts the parts that Debian spreads over the system back into one folder."""
        spread = shutil.ignore_patterns(".htaccess", "preload.php", "*.auth.php")
        shutil.copytree(ROOT / "usr/share/dokuwiki", self.files, symlinks=True, ignore=spread)
        shutil.copytree(ROOT / "etc/dokuwiki", self.files / "conf", ignore=spread)
        for part in ("lib/tpl", "lib/plugins", "data"):
            (self.files / part).unlink(missing_ok=True)
            shutil.copytree(ROOT / "var/lib/dokuwiki" / part, self.files / part)
        for pattern in _FILES_WITH_DEBIAN_PATHS:
            for file in self.files.glob(pattern):
                file.write_text(file.read_text().replace("'/usr/share/", f"'{ROOT}/usr/share/"))
        (self.files / "conf/local.php").write_text(_SETTINGS)
        (self.files / "conf/acl.auth.php").write_text("* @ALL 1\n* @user 8\n")
        digest = md5(PASSWORD.encode()).hexdigest()
        users = f"{USER}:{digest}:Admin:admin@site.test:admin,user\nwriter:{digest}:Writer:writer@site.test:user\n"
        (self.files / "conf/users.auth.php").write_text(users)

    def sign_in(self, submit):
        submit("/doku.php", {"do": "login", "u": USER, "p": PASSWORD})

    def dump(self):
        patterns = ("data/pages/**/*", "data/attic/**/*", "data/media/**/*", "data/meta/**/*.mlist", "conf/*")
        files = [file for pattern in patterns for file in self.files.glob(pattern) if file.is_file()]
        plugins = sorted(folder.name for folder in (self.files / "lib/plugins").iterdir())
        return {"plugins": plugins, **{str(file.relative_to(self.files)): file.read_bytes() for file in files}}

    def save_page(self, name, text):
        """Saves a new revision, as the editor does."""
        self.run_php(
            f"define('DOKU_INC', '{self.files}/'); define('NOSESSION', 1); require DOKU_INC . 'inc/init.php';"
            f"saveWikiText('{name}', hex2bin('{text.encode().hex()}'), 'Edited');"
        )
