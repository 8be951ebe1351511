// Gives the part that visibility.py describes. It only reads, and runs where the page's scripts cannot reach it.
({ widgets, navigation, wantsBackgrounds }) => {
  const MAX_LINKS = 3000, MAX_HOSTS = 1000, MAX_IMAGES = 200, MAX_ELEMENTS = 20000, MAX_URL = 500;
  const TINY = 2; // pixels
  const SMALLEST_TEXT = 4; // pixels
  const PICTURES = "img, svg, picture, video, canvas, object";

  const remembering = (work) => {
    const known = new Map();
    return (element) => (known.has(element) ? known : known.set(element, work(element))).get(element);
  };
  const styleOf = remembering((element) => getComputedStyle(element));
  const boxOf = remembering((element) => element.getBoundingClientRect());
  const isTiny = (box) => box.width <= TINY || box.height <= TINY;
  const isPage = (element) => element === document.body || element === document.documentElement;
  // The element and its ancestors, innermost first.
  const lineOf = (element) => {
    const line = [];
    for (; element && line.length < 200; element = element.parentElement) line.push(element);
    return line;
  };

  const page = document.documentElement;
  const scrollsLeft = styleOf(document.body ?? page).direction === "rtl";
  const isOffScreen = (box) =>
    box.bottom + scrollY < 0 ||
    box.top + scrollY > page.scrollHeight + 5000 && page.scrollHeight > innerHeight ||
    (scrollsLeft ? box.left > innerWidth || box.right < -2000 : box.right + scrollX < 0 || box.left > innerWidth + 2000);

  const isAway = (element) => isOffScreen(boxOf(element));
  const canBeScrolledTo = (element) =>
    lineOf(element).some((each) =>
      !isPage(each) && !isAway(each) && (/auto|scroll/.test(styleOf(each).overflow) || isCarousel(each)));
  const isCarousel = (element) => element.matches(widgets) && element.scrollWidth > element.clientWidth + 2000;

  // How an element hides all that it holds, if it does.
  const hidingOf = remembering((element) => {
    const style = styleOf(element);
    if (style.display === "none") return "display";
    if (style.contentVisibility === "hidden") return "display";
    if (style.display === "contents" || isPage(element)) return null;
    const fadesIn = style.animationName !== "none" || parseFloat(style.transitionDuration) > 0;
    if (style.opacity < 0.05 && !fadesIn) return "transparent";
    const [top, right, bottom, left] = style.clip.match(/-?[\d.]+/g) ?? [];
    const isClipped = /absolute|fixed/.test(style.position) && (right - left <= TINY || bottom - top <= TINY);
    if (isClipped || /^(inset\((50|100)%|circle\(0)/.test(style.clipPath)) return "clipped";
    const cutsOff = style.overflow !== "visible" && element.localName !== "img"; // a broken image may collapse
    const shrinks = cutsOff || style.transform !== "none" || style.scale !== "none";
    return shrinks && isTiny(boxOf(element)) ? "zero size" : null;
  });

  const channelsOf = (color) => (color.startsWith("rgb") ? [...color.match(/[\d.]+/g).map(Number), 1] : null);
  const hasColorOfBackground = (holder) => {
    const { webkitTextFillColor, textShadow, webkitTextStrokeWidth } = styleOf(holder);
    const ink = channelsOf(webkitTextFillColor);
    if (!ink || textShadow !== "none" || parseFloat(webkitTextStrokeWidth)) return false;
    let paper = styleOf(page).colorScheme.includes("dark") ? null : [255, 255, 255];
    const { top, bottom, left, right } = boxOf(holder);
    const liesBehind = (other) => {
      const box = boxOf(other);
      return box.top < bottom && box.bottom > top && box.left < right && box.right > left;
    };
    let inner = null;
    for (const element of lineOf(holder)) {
      const style = styleOf(element), color = channelsOf(style.backgroundColor);
      if (!color || style.backgroundImage !== "none") return false;
      if (color[3] > 0.95) {
        paper = color;
        break;
      }
      if (color[3] > 0) return false;
      inner = element;
    }
    if (!paper || (ink[3] > 0.05 && [0, 1, 2].some((at) => Math.abs(ink[at] - paper[at]) > 12))) return false;
    // White text often lies over a picture or a panel that is not its ancestor.
    return !lineOf(holder).some((element, at, line) =>
      at <= line.indexOf(inner) + 1 && at > 0 &&
      (getComputedStyle(element, "::before").position === "absolute" ||
        backdropsIn(element).some((other) => other !== line[at - 1] && liesBehind(other))));
  };
  const backdropsIn = remembering((element) =>
    Array.prototype.slice.call(element.children, 0, 50).filter((child) => {
      const style = styleOf(child);
      const isPainted = style.backgroundImage !== "none" || channelsOf(style.backgroundColor)?.[3] !== 0;
      return isPainted || child.matches(PICTURES) || child.querySelector(PICTURES);
    }));

  const showsPicture = (element) =>
    element.matches(PICTURES) ? !isTiny(boxOf(element)) :
    styleOf(element).backgroundImage !== "none" || styleOf(element).maskImage !== "none" ||
    ["::before", "::after"].some((part) => !/^(none|normal)$/.test(getComputedStyle(element, part).content));

  // How the text of a link is made unreadable, if it is. An icon makes up for that.
  const textHidingOf = (link) => {
    const parts = [link, ...Array.prototype.slice.call(link.querySelectorAll("*"), 0, 20)];
    const hasText = (part) => [...part.childNodes].some((node) => node.nodeType === 3 && node.data.trim());
    const ways = parts.filter(hasText).map((holder) => {
      if (parseFloat(styleOf(holder).fontSize) < SMALLEST_TEXT) return "tiny text";
      const range = new Range();
      range.selectNodeContents(holder);
      if (isOffScreen(range.getBoundingClientRect()) && !canBeScrolledTo(holder)) return "off screen";
      return hasColorOfBackground(holder) ? "same colour" : null;
    });
    if (!ways.length) return parts.every((part) => isTiny(boxOf(part))) && !link.querySelector("img") ? "zero size" : null;
    return ways.every(Boolean) && !parts.some(showsPicture) ? ways[0] : null;
  };

  // The ways in which an element is hidden, each with the element that does it.
  const hidersOf = (element) => {
    const line = lineOf(element);
    const hiders = line.filter(hidingOf).map((each) => [hidingOf(each), each]);
    const outermost = (test) => line.findLast((each) => !isPage(each) && test(each)) ?? element;
    const isInvisible = (each) => styleOf(each).visibility !== "visible";
    if (isInvisible(element)) hiders.push(["visibility", outermost(isInvisible)]);
    if (isAway(element) && !canBeScrolledTo(element)) hiders.push(["off screen", outermost(isAway)]);
    // What is not laid out has no size either, so the outermost `display: none` is the whole cause.
    const undisplayed = hiders.findLast(([way]) => way === "display");
    return undisplayed ? [undisplayed] : hiders;
  };

  const controlled = new Set(
    [...document.querySelectorAll("[aria-controls]")].flatMap((each) => each.getAttribute("aria-controls").split(" ")));
  const canBeOpened = (hider) =>
    !isPage(hider) && (hider.matches(widgets) || controlled.has(hider.id) ||
      !hider.hasAttribute("style") && !hider.matches("a") &&
        (hider.closest(navigation) || !isPage(hider.parentElement) && hider.parentElement.matches(widgets)));

  const linkHidingOf = (link) => {
    const hiders = hidersOf(link);
    if (!hiders.length) return link.checkVisibility() ? textHidingOf(link) : null;
    return hiders.some(([, hider]) => canBeOpened(hider)) ? null : hiders[0][0];
  };

  const byHost = new Map();
  let examined = 0, hasAllLinks = true;
  // The selector leaves out relative links, of which a page can have many thousands.
  for (const link of document.querySelectorAll('a[href*="//"], a[href^="http" i]')) {
    if (!/^https?:$/.test(link.protocol) || link.hostname === location.hostname) continue;
    const known = byHost.get(link.hostname);
    if (known && (!known.hidden_by || known.examined >= 20)) continue;
    if (++examined > MAX_LINKS || (!known && byHost.size >= MAX_HOSTS)) {
      hasAllLinks = false;
      break;
    }
    const hiddenBy = linkHidingOf(link);
    if (known && hiddenBy) known.examined++;
    else {
      const text = link.textContent.trim().replace(/\s+/g, " ").slice(0, 100).toWellFormed();
      byHost.set(link.hostname, { url: `${link.origin}${link.pathname}`.slice(0, MAX_URL), text, hidden_by: hiddenBy, examined: 1 });
    }
  }

  // A broken image may collapse, so it is the size that was asked for that gives a tracking pixel away.
  const isPixel = (image) =>
    ["width", "height"].some((side) => {
      const wanted = image.computedStyleMap().get(side);
      return wanted.unit === "px" && wanted.value <= TINY;
    }) || (!image.alt && !image.hasAttribute("width") && image.currentSrc.includes("?") &&
      new URL(image.currentSrc).hostname !== location.hostname);
  const brokenImages = [...document.images]
    .filter((image) => image.complete && !image.naturalWidth && image.currentSrc.startsWith("http"))
    .slice(0, MAX_LINKS)
    .filter((image) => image.checkVisibility() && !hidersOf(image).length && !isPixel(image))
    .map((image) => image.currentSrc);

  const backgrounds = Array.prototype.slice.call(wantsBackgrounds ? document.querySelectorAll("*") : [], 0, MAX_ELEMENTS)
    .filter((element) => styleOf(element).backgroundImage.includes('url("http'))
    .filter((element) => !isTiny(boxOf(element)) && !hidersOf(element).length)
    .flatMap((element) => [...styleOf(element).backgroundImage.matchAll(/url\("(http[^"]*)"\)/g)].map((match) => match[1]));

  const bounded = (urls) => [...new Set(urls)].slice(0, MAX_IMAGES).map((url) => url.slice(0, MAX_URL));
  return {
    links: [...byHost.values()].map(({ examined, ...link }) => link),
    has_all_links: hasAllLinks,
    broken_images: bounded(brokenImages),
    backgrounds: bounded(backgrounds),
    has_failed_font: [...document.fonts].some((face) => face.status === "error"),
  };
}
