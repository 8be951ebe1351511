"""Model-written incidents of other kinds, which were kept aside until the rules were written."""

import base64
import random

from benchmarks.findings.front import page, script
from benchmarks.findings.incident import incident
from benchmarks.findings.sites import TAG_MANAGER, Bakery, Blog, Wiki
from benchmarks.harness import debian_package
from tests.sites.server import Reply


@incident("down", Bakery, "Status 400")
def host_missing_from_allowed_hosts(site):
    site.deploy("mysite/settings/local.py", 'ALLOWED_HOSTS = ["www.bakery.test"]')


@incident("down", Blog, "Status 301", browser=True)
def redirect_loop_behind_the_proxy(site):
    force_tls = "if (!is_ssl()) { wp_redirect('https://blog.test' . $_SERVER['REQUEST_URI'], 301); exit; }"
    site.edit("wp-config.php", "$_SERVER['HTTPS'] = 'on';", "")
    site.plugin(f"add_action('template_redirect', function () {{ {force_tls} }});")


@incident("error-page", Wiki, "Apache2 Debian Default Page", browser=True)
def apache_default_page(site):
    markup = (debian_package("apache2-data") / "usr/share/apache2/default-site/index.html").read_bytes()
    site.serve(site.host, lambda request: page(markup) if request.path == "/" else None)


@incident("error-page", Blog, "Status 200[\\s\\S]*wp-blog-header")
def php_source_served_as_text(site):
    site.serve(site.host, Reply((site.files / "index.php").read_bytes(), type="text/html"))


@incident("error-page", Wiki, "заблокирован", days=2)
def hosting_account_suspended_in_russian(site):
    notice = "<h1>Аккаунт заблокирован</h1><p>Если вы владелец, пополните баланс в панели управления.</p>"
    site.serve(site.host, page(f'<!doctype html><html lang="ru"><title>Хостинг</title>{notice}</html>'))


@incident("error-page", Bakery, "may be for sale", browser=True)
def domain_parked(site):
    topics = ("Bread delivery", "Baking courses", "Wedding cakes", "Coffee machines", "Web hosting", "Insurance")
    links = "".join(f'<li><a href="/?q={number}">{topic}</a></li>' for number, topic in enumerate(topics))
    notice = "<h1>bakery.test</h1><p>This domain may be for sale.</p><h2>Related searches</h2>"
    site.serve(site.host, page(f"<!doctype html><title>bakery.test</title>{notice}<ul>{links}</ul>"))


@incident("leaked-error", Wiki, "Status 200[\\s\\S]*Fatal error(</b>)?: +Uncaught", browser=True)
def fatal_error_cuts_off_the_footer(site):
    """By then the page has been sent, with status 200."""
    site.add_to_footer("<?php ini_set('display_errors', 1); restore_exception_handler(); visitor_counter(); ?>")


@incident("leaked-error", Blog, "Warning: include\\(")
def plain_warning_before_the_doctype(site):
    settings = "ini_set('display_errors', 1); ini_set('html_errors', 0);"
    site.plugin(f"add_action('get_header', function () {{ {settings} include 'banners/top.php'; }});")


@incident("redirects-away", Bakery, "http-equiv=.refresh", browser=True)
def meta_refresh_to_another_domain(site):
    site.serve("new-owner.test", page("<title>Kitchen deals</title><h1>Deals</h1>" + "<p>Ovens and more.</p>" * 40))
    site.add_to_head('<meta http-equiv="refresh" content="0; url=https://new-owner.test/">')


@incident("redirects-away", Bakery, "Location: /_util/login")
def home_page_made_private(site):
    restrict = """
from wagtail.models import PageViewRestriction
HomePage.get_view_restrictions = lambda self: [PageViewRestriction(page=self, restriction_type="login")]"""
    site.deploy("home/models.py", restrict)


@incident("not-indexable", Blog, 'name="Googlebot"')
def none_for_googlebot_alone(site):
    site.print_at("wp_head", '<meta name="Googlebot" content="NONE">')


@incident("not-indexable", Blog, "Disallow: /\\*", path="/robots.txt", days=2)
def robots_txt_shuts_out_one_engine(site):
    site.plugin(r"""add_filter('robots_txt', fn($rules) => "$rules\nUser-agent: bingbot\nDisallow: /*\n");""")


@incident("failed-resource", Wiki, "Content-Security-Policy: style-src", browser=True)
def policy_blocks_own_style_sheet(site):
    site.add_header("Content-Security-Policy", "style-src 'unsafe-inline' https://static.wiki.test")


@incident("failed-resource", Bakery, "fonts.bakery.test", path="/static/css/mysite.css", browser=True)
def font_moved_to_a_host_without_cors(site):
    font = (site.files / site.STATIC / "fonts/heading.woff2").read_bytes()
    site.serve("fonts.bakery.test", Reply(font, type="font/woff2"))
    site.edit(f"{site.STATIC}/css/mysite.css", "../fonts/", "https://fonts.bakery.test/")


@incident("failed-resource", Blog, "blog-cdn.test", browser=True)
def cdn_certificate_expired(site):
    site.serve("blog-cdn.test", script(""))
    site.front.certificates["blog-cdn.test"] = site.front.network.certificate("blog-cdn.test", days_left=-4)
    site.plugin("add_filter('script_loader_src', fn($url) => str_replace('//blog.test', '//blog-cdn.test', $url));")


@incident("script-error", Blog, "<<<<<<<", path=f"/{Blog.THEME}/assets/js/responsive-embeds.js", browser=True)
def merge_conflict_deployed(site):
    conflict = "\n<<<<<<< HEAD\nvar gap = 1;\n=======\nvar gap = 2;\n>>>>>>> redesign\n"
    site.append(f"{site.THEME}/assets/js/responsive-embeds.js", conflict)


@incident("script-error", Bakery, "orders.js", browser=True)
def module_lacks_an_export(site):
    site.write(f"{site.STATIC}/js/prices.js", "export const prices = {};")
    site.write(f"{site.STATIC}/js/orders.js", 'import { priceOf } from "./prices.js"; priceOf("rye");')
    site.add_to_head('<script type="module" src="/static/js/orders.js"></script>')


@incident("certificate", Wiki, "Days left: 0\\.5")
def six_day_certificate_half_a_day_left(site):
    site.use_certificate(lifetime=6, days_left=0.5)


@incident("new-script-host", Wiki, "wiki-fonts.test", browser=True)
def module_imported_from_a_new_domain(site):
    site.serve("wiki-fonts.test", script("export default 1;"))
    site.add_to_footer("<script>import('https://wiki-fonts.test/loader.mjs');</script>")


@incident("hidden-links", Bakery, "slots-online", browser=True)
def links_in_a_collapsed_box(site):
    links = '<a href="https://slots-online.test/">slots</a> <a href="https://bet-now.test/">bets</a>'
    site.append(f"{site.STATIC}/css/mysite.css", ".partners { height: 0; overflow: hidden; }")
    site.add_to_footer(f'<div class="partners">{links}</div>')


@incident("tag-gone", Bakery, "<!-- <script async", browser=True)
def tag_manager_commented_out(site):
    site.edit(site.HOME_PAGE, TAG_MANAGER, f"<!-- {TAG_MANAGER} -->")


@incident("tag-gone", Blog, loses="js.stripe.com", browser=True)
def payment_script_gone(site):
    site.delete("wp-content/mu-plugins/payments.php")


@incident("budget", Bakery, "data:font", browser=True, options=("--budget", "weight=1.5MB"))
def fonts_inlined_into_the_page(site):
    data = base64.b64encode(random.Random(0).randbytes(1_600_000)).decode()
    site.add_to_head(f"<style>@font-face {{ font-family: Spare; src: url(data:font/woff2;base64,{data}); }}</style>")


@incident("missing-text", Bakery, "<!-- <h3>Seeded rye", options=("--expect", "Seeded rye"))
def expected_text_left_only_in_a_comment(site):
    site.edit(site.HOME_PAGE, "<h3>Seeded rye</h3>", "<!-- <h3>Seeded rye</h3> -->")
