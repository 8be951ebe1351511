"""Fetches the packages whose files make up the body."""

import subprocess
import sys
import tarfile

from benchmarks.harness import DOWNLOADS

# Browser libraries, of which the pack knows about half, and templates and consent tools, which name many others.
NPM_FILES = """
quill@2.0.3 codemirror@6.65.7 ace-builds@1.45.2 tinymce@8.9.2 trix@2.1.19 photoswipe@5.4.4 flickity@3.0.0
isotope-layout@3.0.6 dropzone@6.3.5 filepond@4.32.12 plyr@3.8.4 howler@2.2.4 mediaelement@7.1.0 dplayer@1.27.1
flowplayer@7.2.7 jplayer@2.9.2 datatables.net@3.1.6 choices.js@11.2.4 selectize@0.12.6 awesomplete@1.1.7
list.js@2.3.1 lozad@1.16.0 muuri@0.9.5 granim@2.0.0 particles.js@2.0.0 scrollmagic@2.0.9 scrollreveal@4.0.9
turbolinks@5.2.0 zepto@1.2.0 mootools@1.5.2 dojo@1.17.3 riot@10.1.6 hogan.js@3.0.2 immutable@5.2.1 ramda@0.32.0
xregexp@5.1.3 pubsub-js@1.9.5 twemoji@14.0.2 snapsvg@0.5.1 rickshaw@1.7.1 nvd3@1.8.6 amcharts3@3.21.15
zingchart@2.9.16 jquery-sparkline@2.4.0 lightbox2@2.12.0 purecss@3.1.0 milligram@1.4.1 ionicons@8.1.1 metismenu@3.1.0
sweetalert2@11.26.25 tippy.js@6.3.7 instant.page@5.2.0 quicklink@3.0.2 web-vitals@6.2.3 darkmode-js@1.5.7
fingerprintjs2@2.1.4 clientjs@0.2.1 code-prettify@0.1.0 swfobject@2.2.1 backbone.marionette@4.1.3 reveal.js@6.0.2
video.js@8.24.1 leaflet@1.9.4 fullcalendar@7.1.5 jstree@3.3.17 summernote@0.9.1 easymde@2.21.0 admin-lte@4.9.1
gentelella@4.2.0 startbootstrap-sb-admin-2@4.1.4 vanilla-cookieconsent@3.1.0 klaro@0.7.22 tarteaucitronjs@1.34.0
swagger-ui-dist@5.35.0 redoc@3.0.1 katex@0.19.1 prismjs@1.30.0 intro.js@8.6.0 jquery-validation@1.22.1
markov-chains@1.0.2
""".split()
NPM_HOSTS = "third-party-web@0.30.0 disposable-email-domains@1.0.62".split()


def npm_files(packages):
    """Unpacks each package without its dependencies, and returns the folders by the packages' names."""
    home = DOWNLOADS / "technologies/body"
    home.mkdir(parents=True, exist_ok=True)
    if missing := [package for package in packages if not (home / package).exists()]:
        subprocess.run(
            ["npm", "pack", "--ignore-scripts", "--loglevel=error", *missing], cwd=home, check=True, stdout=sys.stderr
        )
    for package in missing:
        archive = home / f"{package.replace('@', '-')}.tgz"
        with tarfile.open(archive) as tar:
            tar.extractall(home / package, filter="data")
        archive.unlink()
    return {package.partition("@")[0]: home / package for package in packages}
