// Hides the banners that find.js found, and undoes what they did to the page behind them. It sends no event.
({ banners, overlays, elements, listed, shareOfScreen, ancestry, ABOVE_THE_PAGE }) => {
  const WHOLE_SCREEN = 0.9;
  const LOCKS = /(cookie|consent|gdpr|cmp|modal|popup|message).*(open|active|visible|pending)$|no-?scroll|scroll-?lock/i;

  function force(element, property, value) {
    element.style.setProperty("transition", "none", "important");
    element.style.setProperty(property, value, "important");
  }

  function dims({ backgroundColor, opacity, backdropFilter }) {
    const alpha = Number(backgroundColor.match(/(?:^rgba\(.*,|\/) ([\d.]+)\)$/)?.[1] ?? 1) * opacity;
    return (alpha > 0 && alpha < 1) || backdropFilter !== "none";
  }

  // A tint over a site's background picture lies beneath the page, and stays.
  function isBackdrop(element) {
    if (shareOfScreen(element) < WHOLE_SCREEN || element.innerText?.trim()) return false;
    if (element.matches(listed)) return true;
    const style = getComputedStyle(element);
    const isFadingIn = element.getAnimations().length > 0;
    if (element.querySelector("img, video, canvas")) return false;
    const isOnTop = (share) => element.getRootNode().elementFromPoint(innerWidth / 2, innerHeight * share) === element;
    const coversThePage = () => [0.02, 0.25, 0.5, 0.75].every(isOnTop);
    // One that lets nothing through may be the site's own, unless it is a plain sheet over all the rest.
    if (!(dims(style) || isFadingIn)) return !element.firstElementChild && style.backgroundImage === "none" && coversThePage();
    const holdsBanner = banners.some((banner) => ancestry(banner).includes(element));
    return holdsBanner || style.zIndex >= ABOVE_THE_PAGE || coversThePage();
  }

  for (const banner of banners) force(banner, "display", "none");
  for (const backdrop of overlays.filter(isBackdrop)) force(backdrop, "display", "none");

  const sheet = new CSSStyleSheet();
  for (const root of [document.documentElement, document.body]) {
    root.classList.remove(...[...root.classList].filter((name) => LOCKS.test(name)));
    if (root.style.position === "fixed") root.style.position = "";
    for (const part of ["::before", "::after"]) {
      const style = getComputedStyle(root, part);
      const isBackdrop = style.position === "fixed" && style.zIndex >= ABOVE_THE_PAGE && dims(style);
      if (isBackdrop) sheet.insertRule(`${root.localName}${part} { display: none !important }`);
    }
  }
  if (sheet.cssRules.length) document.adoptedStyleSheets.push(sheet);

  // Blurred shapes and pictures without any text are a part of the design.
  const isBlurred = (element) => getComputedStyle(element).filter.includes("blur(") && element.textContent.trim();
  for (const element of [document.documentElement, ...elements].filter(isBlurred)) force(element, "filter", "none");
  return true;
}
