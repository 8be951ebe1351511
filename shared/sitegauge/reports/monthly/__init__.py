"""The monthly report: one HTML file that tells a client how a site, or a group of sites, fared."""
