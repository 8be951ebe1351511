"""`sitegauge crawl`: walks an application in a real browser, and counts the requests that each page makes."""
