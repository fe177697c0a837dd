// Runs before the first paint, so that a chosen theme never flashes the other one.
{
  const page = document.documentElement;
  if (localStorage.theme) page.dataset.theme = localStorage.theme;

  document.addEventListener("click", (event) => {
    if (!event.target.closest("#theme")) return;
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    page.dataset.theme = localStorage.theme = (page.dataset.theme ?? system) === "dark" ? "light" : "dark";
  });
}
