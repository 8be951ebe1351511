"""Implements `scan`: loading and measuring a page, Lighthouse's reports, signing in, and installing tools and packs."""
