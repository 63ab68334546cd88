// Remembers the rows that a recycling list takes away as it scrolls, and leaves the DOM alone.
// Any element on the screen may turn out to be such a list, so each row is written down, with
// `snapshot`, when it is first seen.
(snapshot, { maxNodes, maxChars }) => {
  const MAX_LIVE_ROWS = 1000; // A list that holds more at once is not recycling them.
  const TALLEST_ROW = 3; // Screens.
  const lists = new Map();
  let room = maxChars;

  // A form's controls shadow its properties by name, so DOM members come from the prototype.
  const read = (element, name) => Reflect.get(Element.prototype, name, element);
  const { getAttribute, getBoundingClientRect } = Element.prototype;
  const below = (element) => [...(read(element, "shadowRoot")?.children ?? []), ...read(element, "children")];
  const above = (element) => read(element, "parentElement") ?? read(element, "parentNode")?.host;
  const kindOf = (element) => `${read(element, "localName")} ${getAttribute.call(element, "class")}`;
  const contentOf = (row) => {
    let content = read(row, "textContent");
    const elements = [row];
    for (const element of elements) {
      content += read(element, "shadowRoot")?.textContent ?? "";
      if (element instanceof HTMLImageElement) content += element.alt;
      if (element instanceof HTMLAnchorElement) content += element.href;
      for (const child of below(element)) elements.push(child);
    }
    return content.trim();
  };
  const overlap = (a, b) =>
    Math.min(a.y + a.height, b.y + b.height) - Math.max(a.y, b.y) > 2 &&
    Math.min(a.x + a.width, b.x + b.width) - Math.max(a.x, b.x) > 2;

  const placed = (element, view) => {
    const { x, y, width, height } = getBoundingClientRect.call(element);
    return { element, x, y: y - view.top + view.scrolled, width, height };
  };
  const isTall = ({ height }, view) => height > TALLEST_ROW * view.height;
  const rowsAmong = (children, view) =>
    children.flatMap((child) => {
      const content = child.height > 0 && !isTall(child, view) && contentOf(child.element);
      return content ? [{ ...child, content, kind: kindOf(child.element) }] : [];
    });
  const isPinned = ({ element }) => /sticky|fixed/.test(getComputedStyle(element).position);

  // Matches each row to its record from the last screen. Rows with equal text match by position.
  const pair = (list, rows) => {
    const earlier = Map.groupBy(list.live, (row) => row.content);
    const pairs = new Map();
    const alike = [];
    for (const [content, group] of Map.groupBy(rows, (row) => row.content)) {
      const selves = earlier.get(content) ?? [];
      if (group.length > 1 || selves.length > 1) alike.push([group, new Set(selves)]);
      else if (selves.length) pairs.set(group[0], selves[0]);
    }
    // Rows move together when a list corrects its guess of their heights, or drops its head.
    // The median ignores a heading that stays behind, and a footer that runs ahead.
    const moves = [...pairs].filter(([row]) => !isPinned(row)).map(([row, self]) => self.y - row.y);
    const median = moves.sort((a, b) => a - b)[moves.length >> 1];
    if (median > list.drift || moves.length > 2) list.drift = median;
    for (const row of rows) row.y += list.drift;
    for (const [group, selves] of alike) {
      for (const row of group) {
        const self = selves.values().find((each) => overlap(each, row));
        if (selves.delete(self)) pairs.set(row, self);
      }
    }
    return pairs;
  };

  // Returns the rows that are new.
  const update = (list, rows, tall, view) => {
    const pairs = pair(list, rows);
    const fresh = rows.filter((row) => !pairs.has(row));
    const staying = new Set(pairs.values());
    const successors = [...fresh, ...tall.map((child) => ({ ...child, y: child.y + list.drift }))];
    for (const row of list.live) {
      // A row that vanishes while on screen, or is replaced in place, was a spinner or placeholder.
      const passed = row.y < view.scrolled + list.drift;
      if (staying.has(row) || !passed || successors.some((other) => overlap(other, row))) continue;
      list.lost.push({ ...row, element: null, content: null });
      list.lostKinds.add(row.kind);
      room -= row.xml.length;
    }
    for (const [row, self] of pairs) {
      row.xml = self.xml;
      if (self.y < list.lost.at(-1)?.y || isPinned(row)) row.y = self.y;
    }
    list.live = rows;
    return fresh;
  };

  // Some lists replace their whole container with each screen.
  const listOf = (element, path) => {
    if (!lists.has(element)) {
      const old = lists.keys().find((each) => !each.isConnected && lists.get(each).path === path);
      lists.set(element, lists.get(old) ?? { path, live: [], lost: [], lostKinds: new Set(), drift: 0 });
      lists.delete(old);
    }
    return lists.get(element);
  };

  const remember = (view) => {
    const fresh = [];
    const trunks = [[view.root, ""]];
    for (const [trunk, path] of trunks) {
      if (read(trunk, "childElementCount") > MAX_LIVE_ROWS) {
        if (lists.has(trunk)) lists.get(trunk).live = [];
        continue;
      }
      const children = below(trunk).map((element) => placed(element, view));
      const rows = children.length > 1 || lists.has(trunk) ? rowsAmong(children, view) : [];
      const tall = children.filter((child) => isTall(child, view));
      if (rows.length > 1 || lists.has(trunk)) fresh.push(...update(listOf(trunk, path), rows, tall, view));
      for (const { element, y, height } of children) {
        const near = y + height > view.scrolled - 2 * view.height && y < view.scrolled + 2 * view.height;
        // A wrapper with no height of its own may still hold positioned rows.
        const holds = height ? near && height > view.height / 2 : getComputedStyle(element).display !== "none";
        if (holds) trunks.push([element, `${path} ${read(element, "localName")}`]);
      }
    }
    for (const element of lists.keys()) if (!element.isConnected) lists.delete(element);
    const written = snapshot({ maxNodes, maxChars, parts: fresh.map((row) => row.element) });
    fresh.forEach((row, index) => (row.xml = written[index]));
    return room > 0;
  };

  // The inside of a reused row looks like a recycling list too.
  const isInsideRow = (element) => {
    for (; element; element = above(element)) {
      if (lists.get(above(element))?.lostKinds.has(kindOf(element))) return true;
    }
    return false;
  };
  // For each recycling list, all its rows in order: elements, and XML for those that are gone.
  const recycled = () => {
    const found = [...lists].filter(([element, { lost }]) => lost.length && !isInsideRow(element));
    const inOrder = ({ lost, live }) =>
      [...lost, ...live]
        .sort((a, b) => (Math.abs(a.y - b.y) > 2 ? a.y - b.y : a.x - b.x))
        .map((row) => row.element ?? row.xml);
    return new Map(found.map(([element, list]) => [element, inOrder(list)]));
  };
  return { remember, recycled };
}
