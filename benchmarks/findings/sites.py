"""The three sites on which incidents are staged. Whatever an incident does to one is undone by `site.repair()`."""

import shutil
from contextlib import ExitStack
from functools import partial

from benchmarks.findings.front import forward, script
from benchmarks.findings.wagtail import Wagtail
from tests.applications.dokuwiki import DokuWiki
from tests.applications.install import ROOT
from tests.applications.wordpress import WordPress

# Tags are known by their vendors' host names. Here those names lead to the front server, which sends these stand-ins.
VENDORS = {
    "www.googletagmanager.com": "window.dataLayer = window.dataLayer || [];",
    "js.stripe.com": "window.Stripe = function () {};",
    "plausible.io": "window.plausible = function () {};",
    "consent.cookiebot.com": "window.Cookiebot = {};",
}
ANALYTICS = '<script async src="https://www.googletagmanager.com/gtag/js?id=G-0000000000"></script>'
TAG_MANAGER = '<script async src="https://www.googletagmanager.com/gtm.js?id=GTM-0000000"></script>'
STRIPE = '<script src="https://js.stripe.com/v3/"></script>'
PLAUSIBLE = '<script defer data-domain="wiki.test" src="https://plausible.io/js/script.js"></script>'
COOKIEBOT = '<script id="Cookiebot" src="https://consent.cookiebot.com/uc.js" data-cbid="0"></script>'

_ARTICLE = (
    "The beds by the south wall warm up first, so the early beans go there. Water in the morning, close to the ground, "
    "and mulch once the soil is warm. Last year's notes say that the second sowing did better than the first."
)
_TITLES = ("Sowing beans", "Pruning the apple trees", "Saving seed", "The compost heap")
# An article that quotes an error is not a leak.
_QUOTED = "Warning: Undefined variable $crop in /var/www/html/index.php on line 12"


class StagedSite:
    host: str
    application_class: type
    pages: tuple
    """The paths that are scanned while the application is untouched."""

    def __init__(self, front, application):
        self.front, self.application, self.files = front, application, application.files
        self.url = f"https://{self.host}/"
        self._repairs = ExitStack()
        front.serve(self.host, self.forward)
        for host, code in VENDORS.items():
            front.serve(host, script(code))
        self.publish()
        self.keep()

    def publish(self):
        """Gives the application its public address and some content."""
        raise NotImplementedError

    def add_tags(self):
        """Adds the third parties' tags that the site has on its healthy days."""
        raise NotImplementedError

    def keep(self):
        """Makes what was done so far a part of the healthy site."""
        self._repairs.pop_all()

    def repair(self):
        self._repairs.close()

    def on_repair(self, step, *arguments):
        self._repairs.callback(step, *arguments)

    def forward(self, request):
        return forward(self.application.port, request)

    def write(self, path, content):
        file = self.files / path
        self.on_repair(partial(file.write_bytes, file.read_bytes()) if file.exists() else file.unlink)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)

    def append(self, path, text):
        self.write(path, (self.files / path).read_text() + text)

    def edit(self, path, old, new):
        text = (self.files / path).read_text()
        assert old in text, f"{path} lacks {old}"
        self.write(path, text.replace(old, new, 1))

    def delete(self, path):
        file = self.files / path
        moved = file.rename(file.with_name(f"{file.name}.deleted"))
        self.on_repair(moved.rename, file)

    def serve(self, host, answer):
        """Makes the front server answer for a host, which may be the site's own."""
        self.on_repair(self.front.serve, host, self.front.answers.get(host))
        self.front.serve(host, answer)

    def serve_path(self, path, reply):
        """Makes the front server answer for one of the site's paths, and leaves the others to the application."""
        self.serve(self.host, lambda request: reply if request.path.startswith(path) else self.forward(request))

    def add_header(self, name, value):
        """Makes the front server add a header to every reply of the application."""

        def with_header(request):
            reply = self.forward(request)
            reply.headers.append((name, value))
            return reply

        self.serve(self.host, with_header)

    def use_certificate(self, name=None, **options):
        certificates = self.front.certificates
        self.on_repair(certificates.update, {self.host: certificates[self.host]})
        certificates[self.host] = self.front.network.certificate(name or self.host, **options)


class Blog(StagedSite):
    host, application_class = "blog.test", WordPress
    pages = ("", "?p=1", "?page_id=2", "?cat=1", "?s=beans", "?s=nothing-has-this", "errors/", "wp-login.php")
    THEME = "wp-content/themes/twentytwentyone"

    def publish(self):
        for _ in ("WP_HOME", "WP_SITEURL"):
            self.edit("wp-config.php", self.application.url(""), f"https://{self.host}")
        self.configure("$_SERVER['HTTPS'] = 'on';")
        posts = [f"'post_title' => '{title}', 'post_content' => \"{_ARTICLE}\"" for title in _TITLES]
        posts.append(f"'post_type' => 'page', 'post_title' => 'Errors', 'post_content' => '<pre>{_QUOTED}</pre>'")
        inserts = "".join(f"wp_insert_post([{post}, 'post_status' => 'publish']);" for post in posts)
        permalinks = "$wp_rewrite->set_permalink_structure('/%postname%/'); flush_rewrite_rules();"
        self.application.run(f"switch_theme('twentytwentyone'); {permalinks} {inserts}")

    def add_tags(self):
        self.print_at("wp_head", ANALYTICS, name="analytics")
        self.print_at("wp_footer", STRIPE, name="payments")

    def configure(self, code):
        self.edit("wp-config.php", "$table_prefix", f"{code}\n$table_prefix")

    def plugin(self, code, name="site-tools"):
        self.write(f"wp-content/mu-plugins/{name}.php", f"<?php\n{code}")

    def print_at(self, action, markup, name="site-tools"):
        self.plugin(f"add_action('{action}', function () {{ ?>{markup}<?php }});", name)

    def set_option(self, name, value):
        before = self.application.run(f"echo get_option('{name}'); update_option('{name}', '{value}');")
        self.on_repair(self.application.run, f"update_option('{name}', '{before}');")


class Wiki(StagedSite):
    host, application_class = "wiki.test", DokuWiki
    pages = (
        "",
        *(f"doku.php?{query}" for query in ("id=wiki:syntax", "id=errors", "do=index", "do=recent", "do=login")),
    )
    TEMPLATE = "lib/tpl/dokuwiki"
    START_PAGE = "data/pages/start.txt"

    def publish(self):
        # By default a page is marked noindex for its first five days.
        self.configure(f"$conf['baseurl'] = 'https://{self.host}'; $conf['indexdelay'] = 0; $conf['cachetime'] = -1;")
        sections = "".join(f"===== {title} =====\n\n{_ARTICLE} See [[wiki:syntax]].\n\n" for title in _TITLES)
        self.application.save_page("start", f"====== The allotment handbook ======\n\n{sections}")
        self.application.save_page("errors", f"====== Errors ======\n\nYou may see this:\n\n  {_QUOTED}\n")

    def add_tags(self):
        self.write("conf/meta.html", PLAUSIBLE)

    def configure(self, code):
        self.append("conf/local.php", f"{code}\n")

    def add_to_footer(self, markup):
        self.write("conf/footer.html", markup)


class Bakery(StagedSite):
    host, application_class = "bakery.test", Wagtail
    pages = ("", "search/", "search/?query=home", "admin/login/", "admin/password_reset/")
    HOME_PAGE = "home/templates/home/home_page.html"
    STATIC = "mysite/static"

    def publish(self):
        (self.files / self.STATIC / "fonts").mkdir()
        font = min(ROOT.glob("usr/share/wordpress/wp-content/themes/twentytwentytwo/assets/fonts/**/*Roman*.woff2"))
        shutil.copy(font, self.files / self.STATIC / "fonts/heading.woff2")

    def add_tags(self):
        self.add_to_head(COOKIEBOT + TAG_MANAGER)

    def add_to_head(self, markup):
        self.edit(self.HOME_PAGE, "<!-- head -->", f"{markup}<!-- head -->")

    def add_to_footer(self, markup):
        self.edit(self.HOME_PAGE, "<!-- footer -->", f"{markup}<!-- footer -->")

    def deploy(self, path, code):
        """Adds Python code to a file, and restarts the server."""
        self.on_repair(self.application.restart)
        self.append(path, f"\n{code}\n")
        self.application.restart()


SITES = (Blog, Wiki, Bakery)
