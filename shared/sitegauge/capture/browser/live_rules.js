// A sheet's text and the spans of its used rules as scripts have left them, or null if `source` still says the same.
// Rules that are still there keep their spelling, which the browser's own serialisation would lose.
// `this` is the sheet's element, or the document for an imported sheet.
function liveRules(source, sourceUsed, url) {
  const withImports = (sheet) => {
    try {
      return [sheet, ...[...sheet.cssRules].flatMap((rule) => (rule.styleSheet ? withImports(rule.styleSheet) : []))];
    } catch {
      return []; // it is of another origin, so the page could not change it either
    }
  };
  const sheet = this.sheet ?? [...this.styleSheets].flatMap(withImports).find(({ href }) => href === url);
  const live = [...sheet.cssRules].filter((rule) => !(rule instanceof CSSImportRule));
  const unmatched = new Map();
  for (const { cssText: text } of live) unmatched.set(text, (unmatched.get(text) ?? 0) + 1);
  const take = (text) => unmatched.get(text) > 0 && unmatched.set(text, unmatched.get(text) - 1);

  const tokens = /\/\*[^]*?(?:\*\/|$)|"(?:\\[^]|[^"\\\n])*"?|'(?:\\[^]|[^'\\\n])*'?|url\([^"')]*\)|\\[^]|[{};]/gi;
  const pieces = [];
  let [depth, start] = [0, 0];
  for (const { 0: token, index } of source.matchAll(tokens)) {
    if (token === "{") depth++;
    const endsBlock = token === "}" && depth > 0 && --depth === 0;
    if (endsBlock || (token === ";" && depth === 0)) pieces.push([start, (start = index + 1)]);
  }
  pieces.push([start, source.length]);

  const scratch = new CSSStyleSheet();
  const kept = pieces.filter((piece) => {
    scratch.replaceSync(source.slice(...piece));
    return [...scratch.cssRules].every((rule) => take(rule.cssText));
  });
  const inserted = live.filter((rule) => take(rule.cssText));
  if (kept.length === pieces.length && !inserted.length) return null;

  let [text, next] = ["", 0];
  const used = [];
  for (const [from, to] of kept) {
    for (; sourceUsed[next]?.[0] < to; next++) {
      if (sourceUsed[next][0] >= from) used.push(sourceUsed[next].map((place) => place - from + text.length));
    }
    text += source.slice(from, to);
  }

  // DevTools tracks no rule that its text lacks, so such a rule is used if it matches an element now.
  const root = this.getRootNode();
  const matches = (selector) => {
    try {
      return root.querySelector(selector.replace(/::[\w-]+(\([^)]*\))?/g, ":is(*)"));
    } catch {
      return false;
    }
  };
  const noteUse = (rule, written, parent) => {
    if (rule instanceof CSSMediaRule && !matchMedia(rule.conditionText).matches) return;
    if (rule instanceof CSSSupportsRule && !CSS.supports(rule.conditionText)) return;
    let selector = parent;
    if (rule instanceof CSSStyleRule) {
      selector = parent ? rule.selectorText.replaceAll("&", `:is(${parent})`) : rule.selectorText;
      const place = written.indexOf(`${rule.selectorText} {`, next);
      next = place + 1;
      if (place >= 0 && matches(selector)) used.push([place, place + rule.cssText.length].map((at) => at + text.length));
    }
    for (const child of rule.cssRules ?? []) noteUse(child, written, selector);
  };
  for (const rule of inserted) {
    next = 0;
    noteUse(rule, rule.cssText);
    text += rule.cssText;
  }
  return { text, used };
}
