// The script of the overview and of a field's page.

import { byId, givenData } from "./pages/dom.js";
import { connectPicking } from "./pages/field_map.js";
import { connectTables } from "./pages/tables.js";

connectTables();
if (byId("data")) connectPicking(givenData());
