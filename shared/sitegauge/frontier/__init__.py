"""What both crawlers share: which URLs belong to the site, which come next, and which are left alone."""
