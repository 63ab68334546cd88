const dollars = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD" });
const template = document.querySelector("#product");
const status = document.querySelector("#status");

function draw(product) {
  const element = template.content.firstElementChild.cloneNode(true);
  const texts = {
    name: product.name,
    style: product.style,
    origin: product.origin,
    description: product.description,
    price: dollars.format(product.price),
    stock: product.stock ? `${product.stock} in stock` : "Sold out",
  };
  for (const [name, text] of Object.entries(texts)) {
    element.querySelector(`.${name}`)?.append(text);
  }
  element.querySelector("a.name")?.setAttribute("href", product.url);
  element.classList.toggle("sold-out", !product.stock);
  element.style.setProperty("--colour", product.colour);
  return element;
}

try {
  const response = await fetch(status.dataset.productsUrl);
  const { products } = await response.json();
  const chosen = products.find((product) => product.slug === template.dataset.slug);
  if (chosen) document.title = `${chosen.name} | ${document.title}`;
  template.replaceWith(...(chosen ? [chosen] : products).map(draw));
  status.remove();
} catch (error) {
  status.textContent = "The teas could not be loaded. Please reload the page.";
  throw error;
}
