import { compareView } from "./compare_view.js";
import { fitDrawings } from "./dom.js";
import { graphView } from "./graph_view.js";
import { showPage } from "./layout.js";
import { runView } from "./run_view.js";

/** @type {Record<string, (data: any) => View>} */
const VIEWS = { run: runView, compare: compareView, graph: graphView };

/** @type {PageData} */
const pageData = JSON.parse(document.scripts[0].text);
showPage(pageData, VIEWS[pageData.view](pageData));
fitDrawings();
addEventListener("resize", fitDrawings);
