() => {
  const MAX_ELEMENTS = 50000;
  const root = document.documentElement;
  const body = document.body ?? root;
  const scroller = document.scrollingElement ?? root;
  const screen = scroller.clientWidth;

  // The window takes its overflow from <html>, or from <body> if <html> sets none.
  const governing = getComputedStyle(root).overflowX === "visible" ? body : root;
  const isClipped = ["hidden", "clip"].includes(getComputedStyle(governing).overflowX);
  const page = isClipped ? screen : Math.max(screen, scroller.scrollWidth);
  if (page === screen) return { screen, page, element: null };

  // A page scrolls only towards the end of its lines.
  const origin = root.getBoundingClientRect();
  const isRightToLeft = getComputedStyle(body).direction === "rtl";
  const reachOf = (box) => (box.width ? (isRightToLeft ? origin.right - box.left : box.right - origin.left) : 0);

  const range = document.createRange();
  const reachOfText = (node) => {
    range.selectNodeContents(node);
    return reachOf(range.getBoundingClientRect());
  };

  // Breadth first, so that of two elements that reach equally far, the outer one is named.
  let furthest = { element: null, reach: screen };
  const queue = [{ element: body, inScroller: false, inPositionedScroller: false }];
  for (let next = 0; next < Math.min(queue.length, MAX_ELEMENTS); next++) {
    let { element, inScroller, inPositionedScroller } = queue[next];
    const style = getComputedStyle(element);
    if (style.display === "none" || style.position === "fixed") continue;
    if (style.position === "absolute") inScroller = inPositionedScroller; // it escapes any other scroller
    const clips = element !== governing && (style.overflowX !== "visible" || /paint|strict|content/.test(style.contain));
    const children = [...element.childNodes, ...(element.shadowRoot?.childNodes ?? [])];
    if (!inScroller) {
      let reach = reachOf(element.getBoundingClientRect());
      for (const child of clips ? [] : children) {
        if (child.nodeType === Node.TEXT_NODE) reach = Math.max(reach, reachOfText(child));
      }
      if (reach > furthest.reach + 0.5 && reach <= page + 1) furthest = { element, reach };
    }
    inScroller ||= clips;
    if (style.position !== "static" || style.transform !== "none") inPositionedScroller = inScroller;
    for (const child of children) {
      if (child.nodeType === Node.ELEMENT_NODE) queue.push({ element: child, inScroller, inPositionedScroller });
    }
  }

  // A name with a run of digits is often generated, and would be another one tomorrow.
  const isSteady = (name) => name && name.length <= 40 && !/\d{3}/.test(name);
  const nameOf = (element) => {
    const id = element.getAttribute("id");
    const classes = [...element.classList].filter(isSteady).slice(0, 2);
    const marks = isSteady(id) ? [`#${CSS.escape(id)}`] : classes.map((name) => `.${CSS.escape(name)}`);
    return element.localName + marks.join("");
  };
  if (!furthest.element) return { screen, page, element: null };
  let selector = nameOf(furthest.element);
  for (let outer = furthest.element.parentElement; !/[#.]/.test(selector) && outer && outer !== body; outer = outer.parentElement) {
    if (/[#.]/.test(nameOf(outer))) selector = `${nameOf(outer)} ${selector}`;
  }
  return { screen, page, element: selector.slice(0, 200) };
}
