// Starts the nurses' station.

import { render } from "preact";
import { stayAwake } from "./device/awake";
import { startSession } from "./session/session";
import { App } from "./shell/App";
import "./styles/index.css";

startSession();
stayAwake();
render(<App />, document.getElementById("app") as HTMLElement);
