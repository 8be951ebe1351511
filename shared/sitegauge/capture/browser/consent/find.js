// Finds the consent banners on the first screen, and changes nothing.
({ listed, patterns }, { contentOf, shownChildren, unreadFrames }) => {
  const MAX_WALKED = 4000; // the walk takes the shallowest elements first, and banners are seldom deep
  const MAX_LINKS = 15;
  const MENU_LINKS = 4;
  const MAX_IN_FLOW = 60;
  const ABOVE_THE_PAGE = 100; // a z-index
  const USUAL_PLACES = [[0.5, 0.5], [0.5, 0.03], [0.5, 0.95], [0.1, 0.93], [0.9, 0.93]];
  const DIALOGS = "dialog, [role=dialog], [role=alertdialog], [aria-modal=true]";

  const compiled = {};
  const says = (name, text) => (compiled[name] ??= new RegExp(patterns[name], "u")).test(text);
  const parentOf = (element) => element.parentElement ?? element.getRootNode().host;
  const childrenOf = (element) =>
    element.localName === "iframe" ? [] : [...shownChildren(element)].filter((child) => child.nodeType === Node.ELEMENT_NODE);
  const ancestry = (element) => (element ? [element, ...ancestry(parentOf(element))] : []);

  function shareOfScreen(element) {
    const { left, top, right, bottom } = element.getBoundingClientRect();
    const width = Math.min(right, innerWidth) - Math.max(left, 0);
    const height = Math.min(bottom, innerHeight) - Math.max(top, 0);
    return width > 1 && height > 1 ? (width * height) / (innerWidth * innerHeight) : 0;
  }

  // A banner that is still fading or sliding in will be on the screenshot.
  function isSeen(element) {
    const isVisible = element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
    if (isVisible && shareOfScreen(element) > 0) return true;
    return element.checkVisibility() && ancestry(element).some((each) => each.getAnimations().length > 0);
  }

  const mentionsCookies = (element) => says("cookies", contentOf(element).text);
  const mentionsPrivacy = (element) => says("privacy", contentOf(element).text);
  const offers = (kind, element) => contentOf(element).labels.some((label) => says(kind, label));
  const offersAnswer = (element) => offers("accept", element) || offers("refuse", element);
  const saysItUsesCookies = (element) =>
    contentOf(element).text.split(/[.!?。]\s|\n/).some((sentence) => says("cookies", sentence) && says("uses", sentence));

  // The word "cookie" is not enough, since bakers use it too. Some banners do without it.
  function isNotice(element) {
    if (!mentionsCookies(element)) return mentionsPrivacy(element) && offers("accept", element) && offers("refuse", element);
    if (offersAnswer(element)) return saysItUsesCookies(element) || mentionsPrivacy(element);
    return saysItUsesCookies(element) && (mentionsPrivacy(element) || offers("close", element));
  }

  // The list has names such as `.cookie-bar`, so even a listed element must show some sign of asking for consent.
  function asksForConsent(element) {
    const { text, labels } = contentOf(element);
    if (text.trim().length < 20) return false;
    return offersAnswer(element) || saysItUsesCookies(element) || (labels.length > 0 && !mentionsCookies(element));
  }

  const elements = document.body ? [...document.documentElement.children].filter((each) => each !== document.head) : [];
  const overlays = [];
  function noteIfFloating(element, { position, zIndex }) {
    const isRaised = position === "absolute" && (zIndex >= ABOVE_THE_PAGE || element.matches(DIALOGS));
    const floats = position === "fixed" || position === "sticky" || isRaised;
    if (floats && element !== document.body && element !== document.documentElement) overlays.push(element);
  }
  for (const element of elements) {
    const style = getComputedStyle(element);
    if (style.display === "none" || element.localName === "svg") continue;
    noteIfFloating(element, style);
    for (const parent of [element.shadowRoot, element]) {
      // Banners are added at either end of a long list of siblings.
      const children = parent?.children ?? [];
      for (let index = 0; index < children.length && elements.length < MAX_WALKED; index++) {
        if (index === 100) index = Math.max(index, children.length - 100);
        elements.push(children[index]);
      }
    }
  }

  // On a page too large to walk, a deep banner is still found where banners usually are.
  if (elements.length >= MAX_WALKED) {
    const onTop = USUAL_PLACES.map(([x, y]) => document.elementFromPoint(x * innerWidth, y * innerHeight));
    for (const element of new Set(onTop.flatMap(ancestry))) noteIfFloating(element, getComputedStyle(element));
  }

  function hasPageBehind(overlay) {
    const isOfThePage = (element) => !ancestry(element).some((each) => overlays.includes(each));
    const showsSomething = (element) =>
      element.matches("img, video, canvas") || (element.childElementCount === 0 && element.textContent.trim());
    return elements.some((each) => showsSomething(each) && shareOfScreen(each) > 0.001 && isOfThePage(each));
  }

  // A header or an application's shell may hold a notice, but is not one.
  function belongsToTheSite(element) {
    const { hasLandmark, links } = contentOf(element);
    if (element.matches(DIALOGS)) return false;
    return hasLandmark || element.localName === "header" || links > MAX_LINKS || (shareOfScreen(element) > 0.5 && !hasPageBehind(element));
  }

  function noticeIn(element) {
    if (!isNotice(element)) return undefined;
    const inner = childrenOf(element).map(noticeIn).find(Boolean);
    const hasMenuBeside = inner && !element.matches(DIALOGS) && contentOf(element).links - contentOf(inner).links >= MENU_LINKS;
    const isWholeBanner = overlays.includes(element) || offersAnswer(element);
    return isWholeBanner && !hasMenuBeside && !belongsToTheSite(element) ? element : inner;
  }

  function listedAround(element) {
    const candidates = ancestry(element).filter((each) => each !== document.body && each.matches(listed));
    return candidates.findLast((each) => asksForConsent(each) && !contentOf(each).hasLandmark);
  }

  // An overlay without a size of its own may still place its children on the screen.
  const showsAnything = (overlay) => isSeen(overlay) || childrenOf(overlay).some(isSeen);
  const floating = overlays.filter((each) => showsAnything(each) && contentOf(each).text.trim());
  const inFlow = elements.slice(0, MAX_IN_FLOW).filter((each) => isSeen(each) && each.matches(listed));
  const banners = [
    ...floating.map((overlay) => listedAround(overlay) ?? noticeIn(overlay)),
    ...inFlow.filter((each) => (offersAnswer(each) || saysItUsesCookies(each)) && !belongsToTheSite(each)),
  ].filter(Boolean);
  return { banners, unreadFrames, overlays, elements, listed, shareOfScreen, ancestry, ABOVE_THE_PAGE };
}
