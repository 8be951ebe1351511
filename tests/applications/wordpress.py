"""A real WordPress, with a database of its own: `with WordPress() as site`."""

import json
import shutil
import subprocess

from tests.applications.install import ROOT
from tests.applications.php import PASSWORD, USER, PhpApplication, daemon, environment

_CONFIG = """<?php
define('DB_NAME', 'test');
define('DB_USER', 'root');
define('DB_PASSWORD', '');
define('DB_HOST', 'localhost:{socket}');
define('WP_HOME', '{url}');
define('WP_SITEURL', '{url}');
define('WP_HTTP_BLOCK_EXTERNAL', true);
define('DISABLE_WP_CRON', true);
define('AUTOMATIC_UPDATER_DISABLED', true);
$table_prefix = 'wp_';
defined('ABSPATH') || define('ABSPATH', __DIR__ . '/');
require_once ABSPATH . 'wp-settings.php';
"""
_INSTALL = f"""
require_once ABSPATH . 'wp-admin/includes/upgrade.php';
wp_install('A test site', '{USER}', 'admin@site.test', true, '', '{PASSWORD}');
update_option('show_avatars', 0);
"""
_DUMP = """
$rows = fn($query) => $wpdb->get_results($query, ARRAY_A);
echo json_encode([
    'posts' => $rows("SELECT * FROM wp_posts WHERE post_status != 'auto-draft' AND post_type != 'wp_global_styles'"),
    'comments' => $rows('SELECT * FROM wp_comments'),
    'terms' => $rows("SELECT t.* FROM wp_terms t JOIN wp_term_taxonomy USING (term_id) WHERE taxonomy != 'wp_theme'"),
    'users' => $rows('SELECT * FROM wp_users'),
    'roles' => $rows("SELECT * FROM wp_usermeta WHERE meta_key = 'wp_capabilities'"),
    'plugins' => [get_option('active_plugins'), scandir(WP_PLUGIN_DIR), scandir(get_theme_root())],
    'settings' => array_column($rows("SELECT * FROM wp_options WHERE option_name NOT LIKE '%transient%'"),
                               'option_value', 'option_name'),
]);
"""


class WordPress(PhpApplication):
    def set_up(self):
        shutil.copytree(ROOT / "usr/share/wordpress", self.files, ignore=shutil.ignore_patterns(".htaccess", "*.crt"))
        socket = self._start_database()
        (self.files / "wp-config.php").write_text(_CONFIG.format(socket=socket, url=self.url("")))
        self.must_use_plugin("no-mail", "add_filter('pre_wp_mail', '__return_true');")
        self.run(_INSTALL, before="define('WP_INSTALLING', true);")

    def sign_in(self, submit):
        submit("/wp-login.php", {"log": USER, "pwd": PASSWORD})

    def dump(self):
        """Leaves out what WordPress makes by itself when an editor opens: empty drafts and the theme's style record."""
        return json.loads(self.run(_DUMP))

    def run(self, code, before=""):
        """Runs PHP with WordPress loaded, and returns what it prints."""
        host = f"$_SERVER['HTTP_HOST'] = '127.0.0.1:{self.port}';"
        return self.run_php(f"{host} {before} require '{self.files}/wp-load.php'; {code}")

    def must_use_plugin(self, name, code):
        """Makes every request run this PHP, which can stage any incident. None takes it away."""
        file = self.files / f"wp-content/mu-plugins/{name}.php"
        file.parent.mkdir(exist_ok=True)
        if code is None:
            file.unlink()
        else:
            file.write_text(f"<?php {code}")

    def _start_database(self):
        socket = str(self.folder / "database.socket")
        options = ["--no-defaults", f"--basedir={ROOT}/usr", f"--datadir={self.folder}/database"]
        options += ["--innodb-log-file-size=8M", "--innodb-flush-log-at-trx-commit=0"]
        create = [ROOT / "usr/bin/mariadb-install-db", *options, "--force", "--auth-root-authentication-method=normal"]
        subprocess.run(create, env=environment(), check=True, stdout=subprocess.DEVNULL)
        serve = [ROOT / "usr/sbin/mariadbd", *options, "--user=root", "--skip-networking", f"--socket={socket}"]
        self.exits.enter_context(daemon(serve, socket, self.folder / "database.log"))
        return socket
