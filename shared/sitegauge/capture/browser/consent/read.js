// Sums up what a visitor can read and press in an element, with its shadow roots and frames.
// A frame of another origin has to be read from within. `framesRead` pairs such frames with what they hold.
(framesRead) => {
  const MAX_READ = 6000;
  const MAX_TEXT = 4000;
  const MAX_LABEL = 50;
  const CONTROLS = "button, a, [role=button], [onclick], [class*=btn], [class*=button], input[type=button], input[type=submit]";
  const LANDMARKS = "main, nav, [role=main], [role=navigation], input[type=password], input[type=search]";

  function shownChildren(element) {
    if (element.localName === "iframe") return element.contentDocument?.body ? [element.contentDocument.body] : [];
    const assigned = element.localName === "slot" ? element.assignedNodes() : [];
    return assigned.length ? assigned : (element.shadowRoot ?? element).childNodes;
  }

  const contents = new Map(framesRead);
  const unreadFrames = [];
  function contentOf(element) {
    if (contents.has(element)) return contents.get(element);
    const content = { text: "", labels: [], links: 0, hasLandmark: false };
    contents.set(element, content);
    const style = getComputedStyle(element);
    if (style.display === "none" || contents.size > MAX_READ) return content;
    if (element.localName === "iframe" && !element.contentDocument) unreadFrames.push(element);
    const isVisible = style.visibility === "visible";
    for (const child of shownChildren(element)) {
      if (child.nodeType === Node.TEXT_NODE && isVisible && content.text.length < MAX_TEXT) {
        content.text += child.data.slice(0, MAX_TEXT).toLowerCase().replace(/\s+/g, " ");
      } else if (child.nodeType === Node.ELEMENT_NODE) {
        const inner = contentOf(child);
        if (content.text.length < MAX_TEXT) content.text += inner.text;
        content.labels.push(...inner.labels);
        content.links += inner.links;
        content.hasLandmark ||= inner.hasLandmark;
      }
    }
    if (!isVisible) return content;
    if (element.matches(CONTROLS)) {
      const label = content.text.trim() || element.getAttribute("aria-label") || element.getAttribute("value") || "";
      if (label.length <= MAX_LABEL) content.labels.push(label.toLowerCase());
    }
    if (element.matches("a[href]:not([href^='#'], [href^='javascript:'])")) content.links += 1;
    content.hasLandmark ||= element.matches(LANDMARKS);
    if (content.text && style.display !== "inline") content.text += "\n";
    return content;
  }

  return { contentOf, shownChildren, unreadFrames };
}
