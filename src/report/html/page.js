const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const texts = (selector, within) => all(selector, within).map(node => node.textContent);
const byId = id => document.getElementById(id);
// A page in a frame's srcdoc, as in Spyglass, has no address, and a link in it would load the page around it.
const hasAddress = location.protocol != "about:";

const form = document.querySelector(".filters");
const boxes = all(".filters [type=checkbox]");
const fields = all(".filters select, #search");
const describe = (node, named) => ({
  node,
  text: named.textContent.toLowerCase(),
  namespace: texts(".namespace", named),
});
const loops = all(".loop").map(node => ({
  node,
  text: texts(".count, .level, .what", node).join(" ").toLowerCase().replace(/\s+/g, " "),
  kind: texts(".kind", node),
  controller: texts(".controller", node),
  namespace: texts(".namespace", node),
  first: describe(node, node.querySelector(".object")),
  others: all(".others li", node).map(item => describe(item, item.querySelector("code"))),
}));

function filter() {
  const wanted = Object.fromEntries(fields.map(field => [field.name, field.value]));
  const words = wanted.text.toLowerCase().split(/\s+/);
  const hiddenClasses = boxes.filter(box => !box.checked).map(box => box.value);
  const has = (item, name) => !wanted[name] || item[name].includes(wanted[name]);
  for (const loop of loops) {
    const missing = words.filter(word => !loop.text.includes(word));
    const matches = object => has(object, "namespace") && missing.every(word => object.text.includes(word));
    loop.others.forEach(other => other.node.hidden = !matches(other));
    const isListedInside = !matches(loop.first) && loop.others.some(matches);
    loop.node.hidden = !has(loop, "kind") || !has(loop, "controller") || !(matches(loop.first) || isListedInside)
      || hiddenClasses.some(name => loop.node.classList.contains(name));
    // The row alone would not show why it matches. It closes again when it does.
    if (isListedInside != Boolean(loop.isListedInside)) loop.node.open = isListedInside || loops.length == 1;
    loop.isListedInside = isListedInside;
  }
  const shown = loops.filter(loop => !loop.node.hidden).length;
  const isFiltered = hiddenClasses.length > 0 || fields.some(field => field.value);
  byId("matches").textContent = isFiltered ? shown + " of " + loops.length + " shown" : "";
  byId("clear").hidden = !isFiltered;
  byId("nothing").hidden = shown > 0;
}

function writeAddress() {
  const set = fields.filter(field => field.value).map(field => [field.name, field.value]);
  const unticked = boxes.filter(box => !box.checked).map(box => ["hide", box.value]);
  if (hasAddress) history.replaceState(null, "", "#" + new URLSearchParams([...set, ...unticked]));
}

// The part after the hash is a finding's id, or the filters.
function readAddress() {
  const hash = location.hash.slice(1);
  const state = new URLSearchParams(hash);
  for (const field of fields) {
    const value = state.get(field.name) ?? "";
    // A link to an older report may name what this one lacks. That matches nothing, and not everything.
    if (field.options && ![...field.options].some(option => option.value == value)) field.add(new Option(value, value));
    field.value = value;
  }
  boxes.forEach(box => box.checked = !state.getAll("hide").includes(box.value));
  if (form) filter();
  const target = byId(hash);
  if (target?.closest(".loop")) {
    target.closest(".loop").open = true;
    target.scrollIntoView();
  }
}

if (form) {
  for (const select of all("select", form)) {
    const values = new Set(loops.flatMap(loop => loop[select.name]));
    [...values].sort().forEach(value => select.add(new Option(value, value)));
  }
  const update = () => {
    filter();
    writeAddress();
  };
  form.querySelector(".scripted").hidden = false;
  form.addEventListener("input", update);
  form.addEventListener("submit", event => event.preventDefault());
  byId("clear").addEventListener("click", () => {
    form.reset();
    update();
  });
}
if (hasAddress) all(".link").forEach(link => link.href = "#" + link.closest(".loop").id);
addEventListener("hashchange", readAddress);
readAddress();

// For browsers whose style sheets cannot open a closed element.
let openedForPrint = [];
addEventListener("beforeprint", () => (openedForPrint = all(".loop:not([open])")).forEach(node => node.open = true));
addEventListener("afterprint", () => openedForPrint.forEach(node => node.open = false));
