// Reads chains of properties such as "jQuery.fn.jquery" from the window, or from the elements that a selector finds.
// `questions` is {selector: {chain: whether its value is wanted}}, and the selector of the window is "window".
(questions) => {
  const MAX_ELEMENTS = 3000;
  const attempt = (read) => {
    try {
      return read();
    } catch {
      return undefined; // a getter threw, or the selector is not one that this browser knows
    }
  };
  const cookies = (attempt(() => document.cookie) ?? "").split("; ").map((pair) => pair.slice(pair.indexOf("=") + 1));
  const isVersion = (value) => /^v?\d{1,4}\.\d{1,4}\.\d{1,4}\b/.test(value);
  const isSecret = (text) => cookies.some((value) => value.length >= 8 && !isVersion(value) && text.includes(value));
  // An element's id or a frame's name makes a global too, which no script defined.
  const isFromMarkup = (name) => name in Object.getPrototypeOf(Window.prototype) && !Object.hasOwn(window, name);

  const step = (object, name) => {
    if (!name.endsWith("*")) return object[name];
    const key = Object.keys(object).find((key) => key.startsWith(name.slice(0, -1)));
    return key && object[key];
  };
  const follow = (root, names) => {
    let value = root;
    for (const name of names) if ((value = step(value, name)) == null) break;
    return value;
  };

  const answers = {};
  for (const [selector, chains] of Object.entries(questions)) {
    const elements = () => Array.prototype.slice.call(document.querySelectorAll(selector), 0, MAX_ELEMENTS);
    const roots = selector === "window" ? [window] : (attempt(elements) ?? []);
    answers[selector] = {};
    for (const [chain, wantsValue] of Object.entries(chains)) {
      const names = chain.split(".");
      if (selector === "window" && isFromMarkup(names[0])) continue;
      for (const root of roots) {
        const value = attempt(() => follow(root, names));
        if (value == null) continue;
        const isShown = wantsValue && ["string", "number"].includes(typeof value) && !isSecret(String(value));
        answers[selector][chain] = isShown ? String(value).slice(0, 100) : true;
        break;
      }
    }
  }
  return answers;
}
