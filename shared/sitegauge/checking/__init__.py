"""`sitegauge check`: crawls a site or a build folder, and reports broken links and broken rules."""
