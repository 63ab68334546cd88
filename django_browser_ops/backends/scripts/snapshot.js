// Writes one frame's document as XML, in rendered order, with what only a browser knows about it.
// The names that start with "_" are ours, and reading/snapshot/tree.py explains each one.
// Given `parts`, it writes only those elements, each by itself, for recycled_rows.js to keep.
({ maxNodes, maxChars, parts }) => {
  const MAX_DEPTH = 1000; // libxml2 refuses more than 2,048 levels.
  const MAX_ATTRIBUTE = 16384;
  const [MIN_NOSCRIPT_PAGE, MAX_NOSCRIPT_PAGE] = [500, 1_000_000]; // As in serializing.py.
  const FAR = -999; // An offset that puts a box where no scrolling reaches it.

  const words = (list) => new Set(list.split(" "));
  const EMPTIED = words("script style noscript template iframe frame noembed noframes");
  const FALLBACK_HOLDERS = words("audio canvas meter progress video");
  const MEDIA = words("canvas embed iframe img object svg video");
  const CONTROLS = words("button input select textarea");
  const CODE_PARTS = words("code div span td");
  const SCRIPTS = new Map([["super", "sup"], ["sub", "sub"]]);
  const PHRASING = words("a b bdi button code del em i img ins label s small span strong sub sup svg time");

  // A form's controls shadow its properties by name, so DOM members come from the prototypes.
  const member = (type, name) => {
    const { get, value } = Object.getOwnPropertyDescriptor(type.prototype, name);
    return Function.prototype.call.bind(get ?? value);
  };
  const [firstChild, nextSibling, nodeType, parentNode, contains, baseURI] = [
    "firstChild", "nextSibling", "nodeType", "parentNode", "contains", "baseURI",
  ].map((name) => member(Node, name));
  const [localName, shadowRoot, attributeNames, attribute, boxOf, animations, animate, children] = [
    "localName", "shadowRoot", "getAttributeNames", "getAttribute", "getBoundingClientRect",
    "getAnimations", "animate", "children",
  ].map((name) => member(Element, name));
  const [previousElement, descendant] = ["previousElementSibling", "querySelector"].map((name) => member(Element, name));
  const ofDocument = (name, ...args) => member(Document, name)(document, ...args);
  const { scrollX, scrollY, innerHeight } = window;

  const SPECIAL = /[&<>"\0-\x1f\ufffe\uffff]/g;
  const ENTITIES = {
    "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;",
    "\t": "&#9;", "\n": "&#10;", "\r": "&#13;", "\f": " ", "\v": " ",
  };
  const entity = (character) => ENTITIES[character] ?? "";
  const escape = (text) => text.replace(SPECIAL, entity);

  // Colour: is text painted so that nobody can see it?

  const colours = new Map();
  const colour = (css) => {
    if (!colours.has(css)) {
      const rgb = css.startsWith("rgb") ? css.match(/[\d.]+/g).map(Number) : null;
      const alpha = rgb ? (rgb[3] ?? 1) : Number(css.match(/\/ ([\d.]+)\)/)?.[1] ?? 1);
      colours.set(css, { css, rgb, alpha });
    }
    return colours.get(css);
  };
  const alike = (a, b) =>
    a.rgb && b.rgb ? [0, 1, 2].every((i) => Math.abs(a.rgb[i] - b.rgb[i]) < 8) : a.css === b.css;

  // Returns the first defined `answer` for a box or its ancestors, and caches it on each of them.
  const nearest = (box, key, answer) => {
    const path = [];
    let found;
    for (; box.element && found === undefined; box = box.parent) {
      found = box[key] === undefined ? answer(box) : box[key];
      path.push(box);
    }
    for (const passed of path) passed[key] = found ?? null;
    return found ?? null;
  };
  const plainBackground = ({ style, parent }) => {
    const paint = colour(style.backgroundColor);
    if (style.backgroundImage !== "none") return null;
    if (paint.alpha > 0) return paint.alpha > 0.95 ? paint : null;
    if (parent.element) return undefined;
    // A frame shows its parent through, and a dark scheme changes the canvas.
    return window === top && !style.colorScheme.includes("dark") ? colour("rgb(255, 255, 255)") : null;
  };
  const paints = (style) => style.backgroundImage !== "none" || colour(style.backgroundColor).alpha > 0;
  const decorated = ({ element }) =>
    ["::before", "::after"].some((pseudo) => {
      const style = getComputedStyle(element, pseudo);
      return style.content !== "none" && style.position === "absolute" && paints(style);
    }) || undefined;

  // White text on a white page is readable when a picture lies between them. Painted boxes are
  // indexed by vertical position, the first time that some text has its background's colour.
  let bands;
  const band = (y) => Math.max(0, Math.min(2000, Math.floor((y + scrollY) / 200)));
  const fileBackdrops = () => {
    bands = [];
    for (const element of [...ofDocument("querySelectorAll", "body *")].slice(0, maxNodes)) {
      const style = getComputedStyle(element);
      const picture = MEDIA.has(localName(element)) || style.backgroundImage !== "none";
      if (!(picture || paints(style)) || (style.position === "fixed" && style.zIndex > 0)) continue;
      const rect = boxOf(element);
      const backdrop = { element, rect, paint: picture ? null : colour(style.backgroundColor) };
      for (let i = band(rect.top); i <= band(rect.bottom); i++) {
        if ((bands[i] ??= []).length < 500) bands[i].push(backdrop);
      }
    }
  };
  const hasBackdrop = (box, ink) => {
    if (!bands) fileBackdrops();
    const x = box.rect.x + box.rect.width / 2;
    const y = box.rect.y + box.rect.height / 2;
    return (bands[band(y)] ?? []).some(
      ({ element, rect, paint }) =>
        rect.left < x && x < rect.right && rect.top < y && y < rect.bottom &&
        !(paint && alike(paint, ink)) && !contains(element, box.element),
    );
  };
  const inkless = (box) => {
    const { style } = box;
    const ink = colour(style.webkitTextFillColor);
    const clear = ink.alpha < 0.05;
    const paper = clear ? null : nearest(box, "paper", plainBackground);
    if (!clear && !(paper && alike(ink, paper))) return false;
    if (style.textShadow !== "none" || parseFloat(style.webkitTextStrokeWidth) > 0) return false;
    if (clear) return !nearest(box, "stencil", (b) => b.style.backgroundClip.includes("text") || undefined);
    return style.mixBlendMode === "normal" && !nearest(box, "decorated", decorated) && !hasBackdrop(box, ink);
  };

  // Geometry: is a box faded, clipped or pushed out of sight?

  const awaitsReveal = ({ element, style, rect, positioned }) => {
    const endings = animations(element)
      .filter((animation) => animation.playState !== "finished")
      .map((animation) => animation.effect.getKeyframes().findLast((frame) => "opacity" in frame))
      .filter(Boolean);
    if (endings.length) return endings.some((frame) => frame.opacity > 0);
    // Menus and tooltips float above the page; content that scrolling reveals holds its place.
    if (positioned || attribute(element, "aria-hidden") === "true") return false;
    const eased = /[1-9]/.test(style.transitionDuration) ? style.transitionProperty : "";
    const shifted = style.transform !== "none" || style.translate !== "none";
    const signs = [eased.includes("all"), shifted, rect.top >= innerHeight];
    return eased.includes("opacity") || signs.filter(Boolean).length > 1;
  };
  const emptyClip = (clip) => {
    const [top, right, bottom, left] = clip.slice(5).split(",").map(parseFloat);
    return bottom - top <= 1 || right - left <= 1;
  };
  const emptyClipPath = (path) => {
    if (!path.startsWith("inset(")) return /^(circle|ellipse)\(0(px|%)|^polygon\((0(px|%),? ?)+\)/.test(path);
    const share = (edge) => (edge.includes("%") ? parseFloat(edge) : 0);
    const [top, right = top, bottom = top, left = right] = path.slice(6).split(" ").map(share);
    return top + bottom >= 100 || left + right >= 100;
  };
  const unseen = (box) => {
    const { style, rect } = box;
    if (style.opacity < 0.02 && !awaitsReveal(box)) return true;
    if (emptyClipPath(style.clipPath) || (box.positioned && emptyClip(style.clip))) return true;
    if (!rect.width && !rect.height && /^matrix\(0, 0, 0, 0|^0/.test(style.transform.replace("none", style.scale))) return true;
    const outside = rect.right + scrollX <= 0 || rect.bottom + scrollY <= 0;
    if (!outside) return false;
    if (box.positioned && [style.left, style.top].some((offset) => parseFloat(offset) <= FAR)) return true;
    // A carousel's track is shifted too, but its content reaches back onto the screen.
    const shifted = style.transform !== "none" || parseFloat(style.marginLeft) <= FAR;
    return shifted && rect.left <= 9 * FAR && rect.left + scrollX + box.element.scrollWidth <= 0;
  };
  const collapses = ({ element, name, style, rect }) =>
    (rect.width <= 1 || rect.height <= 1) && name !== "html" && name !== "body" &&
    ((rect.height <= 1 && style.overflowY !== "visible" && element.scrollHeight > 1) ||
      (rect.width <= 1 && style.overflowX !== "visible" && element.scrollWidth > 1));

  // A collapsed box clips what is inside it, except positioned boxes that it does not anchor.
  const clipping = (box, position) => {
    const inherited = box.parent.clip;
    const escapes = position === "fixed" || (position === "absolute" && inherited === "flow");
    if (!collapses(box) && (!inherited || escapes)) return null;
    return position !== "static" || inherited === "all" ? "all" : "flow";
  };
  const flowOf = ({ name, style, parent, positioned }, display) => {
    if (name === "br" || name === "option") return "block";
    if (display === "inline" || display === "contents" || display.startsWith("ruby")) return null;
    if (display === "block math" && name !== "math") return "chip";
    if (display.startsWith("inline") || display === "math") return "chip";
    if (display === "table-cell") return "cell";
    // Flex rows and floats make blocks of words that a person still reads as one line.
    const inLine = PHRASING.has(name) && (parent.row || positioned || style.float !== "none");
    return inLine ? "chip" : "block";
  };

  // Chromium lays the page out again for each box measured under content-visibility: auto.
  // Animations lift the property everywhere at once, and leave the DOM as it is.
  const lifts = [];
  const liftSkipping = () => {
    for (let level = [ofDocument("documentElement")]; level.length; ) {
      const skipping = new Set();
      while (level.length) {
        const element = level.pop();
        const style = getComputedStyle(element);
        if (style.contentVisibility === "auto") skipping.add(element);
        else if (style.display !== "none") for (const child of below(element)) level.push(child);
      }
      for (const element of skipping) {
        lifts.push(animate(element, { contentVisibility: "visible" }, { fill: "forwards" }));
      }
      level = [...skipping].flatMap(below);
    }
  };
  const below = (element) => [...children(element), ...(shadowRoot(element)?.children ?? [])];

  const measure = (box) => {
    const { element, name, parent } = box;
    const style = (box.style = getComputedStyle(element));
    const { display, position } = style;
    if (display === "none") return void (box.hidden = "none");
    const contentVisibility = display === "inline" ? "visible" : style.contentVisibility;
    if (contentVisibility === "auto" && !lifts.length) liftSkipping();
    const rect = (box.rect = boxOf(element));
    box.positioned = position === "absolute" || position === "fixed";
    box.pinned = position === "fixed" || position === "sticky";
    box.pointer = style.cursor === "pointer";
    box.flow = flowOf(box, display);
    box.row = display === "contents" ? parent.row : display.endsWith("flex") && style.flexDirection.startsWith("row");
    if (display !== "contents" && unseen(box)) return void (box.hidden = "unseen");
    box.clip = clipping(box, position);
    box.blank = Boolean(box.clip) || style.visibility !== "visible" ||
      ((name === "iframe" || name === "img") && rect.width <= 2 && rect.height <= 2 && (name !== "img" || rect.width > 0));
    box.struck = parent.struck || style.textDecorationLine.includes("line-through");
    box.shut = FALLBACK_HOLDERS.has(name) || contentVisibility === "hidden";
    box.folded = name === "details" && !element.open && getComputedStyle(element, "::details-content").contentVisibility !== "visible";
    box.shown = !box.blank && (MEDIA.has(name) || CONTROLS.has(name));
  };
  const spacingOf = (style) => {
    const { whiteSpaceCollapse } = style;
    if (whiteSpaceCollapse === "collapse") return undefined;
    return whiteSpaceCollapse !== "preserve-breaks" && /mono|courier/i.test(style.fontFamily) ? "code" : "lines";
  };
  const measureText = (box) => {
    const { style } = box;
    box.fontSize = parseFloat(style.fontSize);
    box.mute = box.blank || box.shut || box.folded || box.fontSize < 2 ||
      parseFloat(style.textIndent) <= FAR || (box.name !== "option" && inkless(box));
    box.spacing = spacingOf(style);
  };

  // Panels: how would a hidden box look if a visitor opened it? reading/snapshot/collapsed.py
  // decides which boxes can be opened. Styles inside hidden boxes are slow to compute, so they are
  // read only where it might say yes.

  const PANEL_HINT = /tab(?!le)|accordion|collaps|expand|faq|toggle|spoiler|disclosure|until-found/i;
  const REFERENCES = ["aria-controls", "data-bs-target", "data-target", "href"];
  const MENUS = words("dialog head nav select svg");
  let controlled;
  const isControlled = (id) => {
    controlled ??= new Set(
      [...ofDocument("querySelectorAll", "[aria-controls], [data-toggle], [data-bs-toggle]")].flatMap((control) =>
        REFERENCES.flatMap((key) => attribute(control, key)?.replace("#", "").split(" ") ?? []),
      ),
    );
    return controlled.has(id);
  };
  const hintsAtPanel = (element) =>
    PANEL_HINT.test(["class", "id", "role", "hidden"].map((key) => attribute(element, key)).join(" "));
  const mayBePanel = ({ element, name, parent }, isWrapper = false) => {
    if (EMPTIED.has(name) || !firstChild(element) || !parent.element) return false;
    if (parent.folded || hintsAtPanel(parent.element)) return true;
    // A grid row of 0fr shuts a panel, and leaves the clipping to the panel's only child.
    if (!isWrapper && parent.rect?.height < 1 && children(parent.element).length === 1 && mayBePanel(parent, true)) return true;
    const before = previousElement(element);
    if (before && (hintsAtPanel(before) || attribute(before, "aria-expanded") || descendant(before, "[aria-expanded]"))) return true;
    for (let inner = element, depth = 0; depth < 4; depth++) {
      const id = attribute(inner, "id");
      if (hintsAtPanel(inner) || (id && isControlled(id))) return true;
      if (children(inner).length !== 1) break;
      [inner] = children(inner);
    }
    return false;
  };
  const measureInPanel = (box) => {
    const { parent } = box;
    const style = (box.style ??= getComputedStyle(box.element));
    const { display, position } = style;
    box.positioned = position === "absolute" || position === "fixed";
    box.row = display.endsWith("flex") && style.flexDirection.startsWith("row");
    if (display !== "none") box.flow = flowOf(box, display);
    const hides = display === "none" || style.opacity < 0.02 || emptyClipPath(style.clipPath) ||
      (style.visibility !== "visible" && parent.style.visibility === "visible") ||
      (box.positioned && (emptyClip(style.clip) || parseFloat(style.left) <= FAR || parseFloat(style.top) <= FAR)) ||
      (style.overflowY !== "visible" && (box.rect ? collapses(box) : /^[01]px/.test(style.maxHeight) || /^[01]px/.test(style.height)));
    box.selfHidden = hides || FALLBACK_HOLDERS.has(box.name);
    if (box.positioned && hides) box.marks += ' _floating=""';
  };
  const measureTextInPanel = (box) => {
    const { style } = box;
    const ink = colour(style.webkitTextFillColor);
    const paper = nearest(box, "paper", plainBackground);
    box.selfHidden ||= parseFloat(style.fontSize) < 2 || parseFloat(style.textIndent) <= FAR ||
      ink.alpha < 0.05 || Boolean(paper && alike(ink, paper));
    box.spacing = spacingOf(style);
  };

  // Generated text: the words of ::before and ::after, but not icons, bullets or counters.

  const ICON_FONT = /icon|awesome|glyph|symbol|dings/i;
  const generatedText = (element, pseudo) => {
    const style = getComputedStyle(element, pseudo);
    const { content } = style;
    if (!content.includes('"')) return "";
    let text = "";
    for (const [token, string] of content.matchAll(/url\("(?:[^"\\]|\\.)*"\)|"((?:[^"\\]|\\.)*)"|counter|\//g)) {
      if (token === "counter") return "";
      if (token === "/") break; // What follows is alternative text, which is not drawn.
      text += string?.replace(/\\[\da-f]{1,2} |\p{Co}/gu, " ").replace(/\\(.)/g, "$1") ?? "";
    }
    // A lone Latin letter is nearly always a glyph of an icon font, or the cross of a close button.
    if (!/[\p{L}\p{N}\p{Sc}%°]/u.test(text) || /^\s*[a-z]\s*$/i.test(text)) return "";
    const floats = style.position === "absolute" || style.position === "fixed";
    const isUnseen = style.display === "none" || style.visibility !== "visible" || style.opacity < 0.02 ||
      parseFloat(style.fontSize) < 2 || colour(style.color).alpha < 0.05 || emptyClipPath(style.clipPath) ||
      /^[01]px/.test(style.height) || style.transform.startsWith("matrix(0, 0, 0, 0") ||
      (floats && (emptyClip(style.clip) || parseFloat(style.left) <= FAR));
    if (isUnseen || ICON_FONT.test(style.fontFamily.split(",")[0])) return "";
    const gap = pseudo === "::before" ? style.marginRight + style.paddingRight : style.marginLeft + style.paddingLeft;
    return style.display !== "inline" || /[1-9]/.test(gap) ? ` ${text} ` : text;
  };
  // Asking for a pseudo-element's style is slow. Past the first elements, one that has no such
  // text speaks for all with the same tag, id and class, in a parent with the same class.
  const ALWAYS_ASKED = 200;
  const plainKinds = new Set();
  let asked = 0;
  const generatedOf = (box) => {
    const { element, name, parent } = box;
    box.classes = attribute(element, "class");
    if (box.inCode || !box.rect.width || MEDIA.has(name) || name === "input") return "";
    const kind = `${name} ${attribute(element, "id")} ${box.classes} ${parent.classes}`;
    if (++asked > ALWAYS_ASKED && plainKinds.has(kind)) return "";
    let facts = "";
    for (const side of ["before", "after"]) {
      const text = generatedText(element, `::${side}`);
      if (text) facts += ` _${side}="${fit(text.slice(0, MAX_ATTRIBUTE))}"`;
    }
    if (facts) plainKinds.delete(kind);
    else plainKinds.add(kind);
    return facts;
  };

  // Words: two texts with no space between them may still stand apart on the screen.

  const range = new Range();
  const lineBoxes = (text) => (range.selectNodeContents(text), range.getClientRects());
  let previous = null; // The last text of this line, unless it ended in a space.
  let chipBetween = false;
  const standsApart = (node, text) => {
    if (/^[\s.,;:!?)\]}%’”]/.test(text) || /[([{‘“]/.test(previous.data.at(-1))) return false;
    if (chipBetween && /^[\p{L}\d]{2}/u.test(text) && /[\p{L}\d]{2}/u.test(previous.data.slice(-2))) return true;
    const earlier = lineBoxes(previous);
    const [a, b] = [earlier[earlier.length - 1], lineBoxes(node)[0]];
    if (!a || !b) return false;
    if (b.top >= a.bottom - 2 || a.top >= b.bottom - 2) return chipBetween;
    return Math.max(b.left - a.right, a.left - b.right) > 0.15 * Math.max(a.height, b.height);
  };
  const crossEdge = ({ flow }) => {
    if (flow === "chip") chipBetween = true;
    else if (flow) previous = null;
  };

  // The walk.

  // After scrolling, the rows of each recycling list. They belong to one snapshot only.
  const [RECYCLED, HOSTS] = [Symbol.for("recycled"), Symbol.for("hosts")];
  const recycled = parts ? null : globalThis[RECYCLED]?.();
  if (recycled) delete globalThis[RECYCLED];

  const out = [];
  const frames = (globalThis.frameElements = []);
  const homes = new Map(); // For each child of a shadow host: the host's number, and its own.
  const placed = new Set();
  let [nodes, hosts, size, truncated] = [0, globalThis[HOSTS] ?? 0, 0, false];

  const fit = (text) => {
    truncated ||= text.length > maxChars - size;
    const kept = escape(truncated ? text.slice(0, Math.max(0, maxChars - size)) : text);
    size += kept.length;
    return kept;
  };
  const attributesOf = ({ element, name }) => {
    let written = "";
    const live = name === "input";
    const keys = attributeNames(element);
    for (const key of keys.length > 1 ? new Set(keys) : keys) {
      if (!/^(?!xml)[a-z][\w.-]{0,99}$/.test(key) || (live && key === "value")) continue;
      if ((live && key === "checked") || (name === "option" && key === "selected")) continue;
      const value = attribute(element, key) ?? "";
      if (value.length <= MAX_ATTRIBUTE) written += ` ${key}="${fit(value)}"`;
    }
    if (live && element.value && element.type !== "password") written += ` value="${fit(element.value.slice(0, MAX_ATTRIBUTE))}"`;
    if (live && element.checked) written += ' checked=""';
    return name === "option" && element.selected ? `${written} selected=""` : written;
  };
  const factsOf = (box) => {
    const { rect, style } = box;
    const faint = box.blank || (box.mute && box.name !== "a" && box.name !== "summary");
    const hidden = box.hidden ?? (faint && !box.shown ? "unseen" : null);
    let facts = box.flow ? ` _flow="${box.flow}"` : "";
    if (box.spacing) facts += ` _spacing="${box.spacing}"`;
    if (hidden) return `${facts} _hidden="${hidden}"${box.selfHidden ? ' _self_hidden=""' : ""}`;
    if (box.mute) facts += ' _mute=""';
    if (box.pinned) facts += ' _pinned=""';
    if (box.pointer && !box.parent.pointer && box.name !== "a") facts += ' _pointer=""';
    if (box.script) facts += ` _script="${box.script}"`;
    if (box.gutter) facts += ' _gutter=""';
    const { round } = Math;
    const place = `${round(rect.x + scrollX)} ${round(rect.y + scrollY)} ${round(rect.width)} ${round(rect.height)}`;
    const font = `${box.fontSize ?? parseFloat(style.fontSize)} ${+(style.fontWeight >= 600)} ${+box.struck}`;
    return `${facts} _layout="${place} ${font}"`;
  };

  const childNodes = (node) => {
    const found = [];
    for (let child = firstChild(node); child; child = nextSibling(child)) found.push(child);
    return found;
  };
  const isKept = (row) => typeof row === "string";
  const withRest = (rows, list) => {
    const listed = new Set(rows);
    return [...rows, ...childNodes(list).filter((node) => !listed.has(node))];
  };
  // With scripts on, the content of a <noscript> is its markup as text.
  const noscriptFacts = (markup) => {
    const image = markup.slice(0, MAX_ATTRIBUTE).match(/<img\b[^<>]*?\ssrc=(?:"([^"]*)"|'([^']*)'|([^\s>]+))/i);
    const source = image ? ` _image="${fit((image[1] ?? image[2] ?? image[3]).replace(/&(amp|#0?38);/g, "&"))}"` : "";
    if (markup.length < MIN_NOSCRIPT_PAGE || markup.length > MAX_NOSCRIPT_PAGE) return source;
    return `${source} _markup="${fit(markup)}"`;
  };
  const contentOf = (box) => {
    const { element, name } = box;
    if (name === "svg") return element.querySelectorAll("text, foreignObject");
    if (name === "script" && /json/i.test(element.type)) return childNodes(element);
    if (name === "noscript") box.marks += noscriptFacts(element.textContent);
    if (EMPTIED.has(name)) return [];
    const assigned = name === "slot" ? element.assignedNodes?.() : null;
    if (assigned?.length) return assigned;
    const shadow = shadowRoot(element);
    const rows = (!box.hidden && recycled?.get(element)) || [];
    if (!shadow) return rows.length ? withRest(rows, element) : childNodes(element);
    box.marks += ` _host="${++hosts}"`;
    [...children(element)].forEach((child, index) => homes.set(child, `${hosts} ${index}`));
    // The host's own children come last, after the slots have taken those that are rendered.
    return [...rows.filter(isKept), ...childNodes(shadow), ...children(element)];
  };

  // Every field is declared, so that all boxes share one shape and the walk stays optimised.
  class Box {
    next = 0; marks = ""; struck = false;
    content; tag; start; style; rect; flow; row; positioned; pinned; pointer; clip; fontSize; spacing;
    hidden; blank; mute; shut; folded; shown; paper; stencil; decorated;
    classes; inCode; inMenu; inPanel; selfHidden; textMeasured; gutter; script;

    constructor(element, name, parent) {
      this.element = element;
      this.name = name;
      this.parent = parent;
      this.depth = parent.depth + 1;
    }
  }
  const open = (element, parent) => {
    const name = localName(element).toLowerCase();
    const box = new Box(element, name, parent);
    if (homes.has(element)) {
      if (placed.has(element)) return parent;
      placed.add(element);
      box.marks += ` _home="${homes.get(element)}"`;
    }
    const shutOut = parent.shut || (parent.folded && name !== "summary") ||
      (homes.has(element) && parentNode(element) === parent.element) ||
      (parent.name === "svg" && element.closest("defs, symbol, mask, clipPath, pattern, [display=none]"));
    if (parent.hidden || shutOut) box.hidden = parent.hidden ?? "none";
    else measure(box);
    if (!box.hidden) crossEdge(box);
    box.inCode = parent.inCode || name === "pre";
    box.inMenu = parent.inMenu || MENUS.has(name);
    if (!box.hidden && !box.blank) {
      box.marks += generatedOf(box);
    } else if (!box.inMenu) {
      box.inPanel = parent.hidden || parent.blank ? parent.inPanel : mayBePanel(box);
      if (box.inPanel) measureInPanel(box);
    }
    if ((name === "iframe" || name === "frame") && !box.hidden && !box.blank && !parts) {
      box.marks += ` _frame="${frames.push(element) - 1}"`;
      box.shown = true;
    }
    box.content = contentOf(box);
    box.tag = /^[a-z][\w.-]{0,99}$/.test(name) ? name : "_unnamed";
    if (box.depth > MAX_DEPTH || parent.name === "svg") box.marks += ' _moved=""';
    // Past the depth limit only leaves keep their tags; they become siblings.
    if (box.depth > MAX_DEPTH && (children(element).length || shadowRoot(element))) box.tag = null;
    if (box.tag) box.marks = attributesOf(box) + box.marks;
    box.start = out.push("") - 1;
    truncated ||= ++nodes > maxNodes;
    return box;
  };
  const close = (box) => {
    if (!box.hidden) crossEdge(box);
    if (box.shown) box.parent.shown = true;
    // A line of code often has all its text in tokens, and a block all its text in lines.
    if (box.spacing === "code" && !box.inCode && CODE_PARTS.has(box.name) && CODE_PARTS.has(box.parent.name)) {
      box.parent.spacing ??= spacingOf(box.parent.style);
    }
    if (box.tag) {
      const facts = factsOf(box);
      out[box.start] = `<${box.tag}${box.marks}${facts}>`;
      out.push(`</${box.tag}>`);
      size += facts.length + 2 * box.tag.length + 5;
    } else if (box.flow && !box.hidden) {
      out.push((out[box.start] = " "));
    }
    return box.parent;
  };
  const write = (node, box) => {
    let text = node.data;
    if (box.inPanel && !box.textMeasured && /\S/.test(text)) {
      box.textMeasured = true;
      measureTextInPanel(box);
    }
    if (!box.hidden && /\S/.test(text)) {
      if (box.fontSize === undefined) measureText(box);
      if (box.mute) return void (box.tag && out.push(fit(text)));
      if (box.spacing === "code" && /^\s*\d+\s*$/.test(text)) box.gutter = box.style.userSelect === "none";
      if (previous && box.name === "span") box.script = SCRIPTS.get(box.style.verticalAlign);
      if (previous && box.spacing !== "code" && standsApart(node, text)) text = ` ${text}`;
      [previous, chipBetween, box.shown] = [/\s/.test(text.at(-1)) ? null : node, false, true];
    } else if (text && !box.hidden) {
      previous = null;
    }
    if (box.tag || !box.hidden) out.push(fit(text));
  };
  const writeKept = (xml, box) => {
    out.push(xml);
    [previous, box.shown] = [null, true];
    size += xml.length;
    nodes += xml.split("</").length - 1;
    truncated ||= nodes > maxNodes;
  };
  const OUTSIDE = { depth: 0, struck: false };
  const walk = (root, outer = OUTSIDE) => {
    for (let box = open(root, outer); box !== outer; ) {
      const node = box.content[box.next++];
      truncated ||= node !== undefined && size > maxChars;
      if (node === undefined || truncated) box = close(box);
      else if (isKept(node)) writeKept(node, box);
      else if (nodeType(node) === Node.ELEMENT_NODE) box = open(node, box);
      else if (node instanceof Text) write(node, box);
    }
  };

  // A part inherits its background, its clipping and its depth from the boxes around it.
  const surroundings = new Map();
  const boxAround = (part) => {
    const path = [];
    const up = (node) => node.assignedSlot ?? (parentNode(node) instanceof ShadowRoot ? parentNode(node).host : parentNode(node));
    let element = up(part);
    for (; element instanceof Element && !surroundings.has(element); element = up(element)) path.push(element);
    return path.reduceRight((parent, ancestor) => {
      const box = new Box(ancestor, localName(ancestor), parent);
      if (parent.hidden) box.hidden = parent.hidden;
      else measure(box);
      surroundings.set(ancestor, box);
      return box;
    }, surroundings.get(element) ?? OUTSIDE);
  };
  if (parts) {
    const written = parts.map((part) => (walk(part, boxAround(part)), out.splice(0).join("")));
    for (const lift of lifts) lift.cancel();
    globalThis[HOSTS] = hosts;
    return written;
  }

  // Chromium wraps text and JSON in a page of its own making.
  const plain = !/html|xml|^(image|audio|video)\/|pdf/.test(ofDocument("contentType"));
  const root = ofDocument("documentElement");
  if (plain) out.push(fit(ofDocument("querySelector", "body > pre")?.textContent ?? ""));
  else if (root) walk(root);
  for (const lift of lifts) lift.cancel();

  const encoding = ofDocument("characterSet");
  const about = { encoding, url: location.href, base: baseURI(document), title: ofDocument("title"), plain, truncated };
  const header = Object.entries(about).map(([key, value]) => `${key}="${escape(String(value).slice(0, MAX_ATTRIBUTE))}"`);
  return `<document ${header.join(" ")}>${out.join("")}</document>`.toWellFormed();
}
