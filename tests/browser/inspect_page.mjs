// Opens files in headless Chromium, and prints what they show as JSON.
// usage: node inspect_page.mjs trace|report FILE...
// With SCREENSHOTS set to a directory, it also saves screenshots there.
import { basename } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const speedscope = new URL("node_modules/speedscope/dist/release/index.html", import.meta.url);

async function saveScreenshot(page, name, fullPage = false) {
  if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png`, fullPage });
}

// The flame graphs are canvases, but the sandwich view lists each track's frames in a table.
async function inspectTrace(page, file) {
  await page.goto(speedscope.href);
  await page.setInputFiles("input[type=file]", file);
  const toolbar = page.getByText(/^\(\d+\/\d+\)$/);
  const count = Number(/\/(\d+)/.exec(await toolbar.innerText())[1]);
  const waitForPaint = () => page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
  const tracks = {};
  for (let i = 0; i < count; i++) await page.keyboard.press("p");
  for (let i = 1; i <= count; i++) {
    await page.getByText(`(${i}/${count})`).waitFor();
    if (process.env.SCREENSHOTS) {
      await page.keyboard.press("1");
      await page.waitForTimeout(300);
      await saveScreenshot(page, `${basename(file)}-${i}`);
    }
    await page.keyboard.press("3");
    await page.locator("tr:visible td:nth-child(3)").first().waitFor();
    await waitForPaint();
    const title = await toolbar.locator("..").evaluate((element) => element.firstChild.textContent);
    tracks[title] = await page.locator("tr:visible td:nth-child(3)").allInnerTexts();
    await page.keyboard.press("n");
  }
  return { tracks };
}

async function inspectReport(page, file) {
  await page.goto(pathToFileURL(file).href);
  const state = { headings: await page.locator("h2").allInnerTexts(), colors: [] };
  for (const colorScheme of ["light", "dark"]) {
    await page.emulateMedia({ colorScheme });
    const getColors = (element) => ["color", "backgroundColor"].map((key) => getComputedStyle(element)[key]);
    state.colors.push(await page.locator("body").evaluate(getColors));
    await saveScreenshot(page, `${basename(file)}-${colorScheme}`, true);
  }
  state.elements = await page.evaluate(() => [...new Set([...document.querySelectorAll("main *")].map((e) => e.localName))]);

  const kernels = page.locator("section", { has: page.locator("h2", { hasText: /^Kernels/ }) });
  const getNames = () => kernels.locator("tbody tr:visible td:nth-child(2)").allInnerTexts();
  state.kernels = { initial: await getNames() };
  for (const title of ["Function", "Grid", "Grid"]) {
    await kernels.getByRole("button", { name: title }).click();
    state.kernels[`${title} ${await kernels.locator("th[aria-sort]").getAttribute("aria-sort")}`] = await getNames();
  }
  await kernels.getByRole("searchbox").fill("FLUX");
  state.kernels.filtered = await getNames();
  return state;
}

const [kind, ...files] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--enable-unsafe-swiftshader"] });
const results = [];
for (const file of files) {
  const page = await browser.newPage({ viewport: { width: 1200, height: 800 } });
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("dialog", (dialog) => errors.push(dialog.message()) && dialog.dismiss());
  await page.route(/^https?:/, (route) => errors.push(route.request().url()) && route.abort());
  results.push({ ...(await (kind === "trace" ? inspectTrace : inspectReport)(page, file)), errors });
  await page.close();
}
await browser.close();
console.log(JSON.stringify(results));
