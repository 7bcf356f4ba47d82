// Small comforts. The page is complete without them.

// On a narrow screen the list of sections would push the text out of sight.
if (!matchMedia("(min-width: 68rem)").matches) {
  document.querySelector(".contents details")?.removeAttribute("open");
}

// Not every slide program takes SVG, so each figure is offered as a large PNG too.
for (const link of document.querySelectorAll(".panel .files a")) {
  const button = document.createElement("button");
  button.type = "button";
  button.textContent = "PNG";
  button.setAttribute("aria-label", link.getAttribute("aria-label").replace(/SVG$/, "PNG"));
  button.addEventListener("click", () => {
    const image = link.closest(".panel").querySelector("img");
    const canvas = document.createElement("canvas");
    canvas.width = 2000;
    canvas.height = (2000 * image.getAttribute("height")) / image.getAttribute("width");
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    const file = document.createElement("a");
    file.download = link.download.replace(/svg$/, "png");
    file.href = canvas.toDataURL();
    file.click();
  });
  link.after(" ", button);
}
