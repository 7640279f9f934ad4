// Keeps a page connected to its kernel. It is prepended to page.js.
// The underscored members belong to JupyterLab's KernelConnection and to ipywidgets' models.

const TICK_MS = 1000;
const POLL_INTERVAL_MS = 10000;
const REPLY_TIMEOUT_MS = 30000; // long, as an overloaded server is slow and reconnecting adds to its load
const PROBE_TIMEOUT_MS = 5000; // once there is a reason to doubt the socket
const MIN_RETRY_INTERVAL_MS = 4000;
const MAX_RETRY_INTERVAL_MS = 30000;
const MIN_UPLOAD_BYTES_PER_TICK = 10000;
const UNLOAD_DELAY_MS = 1500;

// Resolves to the server's model of the kernel, to "gone", or to null if the server did not answer.
async function fetchKernelModel(kernel) {
  // Without the parameter, the poll would count as activity and keep an idle Binder alive.
  const url = `${kernel.serverSettings.baseUrl}api/kernels/${kernel.id}?no_track_activity=1`;
  const request = new AbortController();
  setTimeout(() => request.abort(), POLL_INTERVAL_MS);
  try {
    const response = await fetch(url, { cache: "no-store", signal: request.signal });
    if (response.status === 404) return "gone";
    return response.ok ? await response.json() : null;
  } catch {
    return null;
  }
}

// Reconnects however long the page was away: JupyterLab gives up after seven attempts, and does not
// notice a half-open socket. A culled kernel sends no status either, so the server must be asked.
// There is no heartbeat on the socket, as that would keep an idle Binder alive.
function keepConnected(kernel, onGone) {
  const isConnected = () => kernel.connectionStatus === "connected";
  let replyDeadline = Infinity;
  let retryTime = 0;
  let retryInterval = MIN_RETRY_INTERVAL_MS;

  // JupyterLab reports a failed attempt up to 30 s late, which would close the socket that replaced it.
  const handleClose = kernel._onWSClose;
  kernel._onWSClose = (event) => event.target === kernel._ws && handleClose(event);

  kernel.anyMessage.connect((_, { direction }) => {
    replyDeadline = direction === "recv" ? Infinity : Math.min(replyDeadline, Date.now() + REPLY_TIMEOUT_MS);
  });
  const reconnect = () => {
    retryTime = Date.now() + retryInterval;
    retryInterval = Math.min(2 * retryInterval, MAX_RETRY_INTERVAL_MS);
    kernel.reconnect().catch(() => {});
  };
  kernel.connectionStatusChanged.connect(() => {
    replyDeadline = Infinity;
    if (isConnected()) retryInterval = MIN_RETRY_INTERVAL_MS;
  });
  const probeSocket = (timeout = PROBE_TIMEOUT_MS) => {
    if (!isConnected()) return;
    replyDeadline = Math.min(replyDeadline, Date.now() + timeout);
    kernel.requestKernelInfo().catch(() => {});
  };
  window.addEventListener("online", () => probeSocket());

  let pollTime = Date.now() + POLL_INTERVAL_MS;
  let wasReachable = true;
  const pollServer = async () => {
    pollTime = Infinity;
    const model = await fetchKernelModel(kernel);
    if (model === "gone") return onGone();
    if (model && !kernel.isDisposed) {
      if (!isConnected()) {
        if (Date.now() >= retryTime || !wasReachable) reconnect();
      } else if (model.connections === 0) probeSocket();
      else if (!wasReachable) probeSocket(REPLY_TIMEOUT_MS); // the server may only have been slow
    }
    wasReachable = Boolean(model);
    pollTime = Date.now() + POLL_INTERVAL_MS;
  };

  let tickTime = Date.now();
  let unsentBytes = 0;
  const timer = setInterval(() => {
    if (kernel.isDisposed) return clearInterval(timer);
    const now = Date.now();
    // After a sleep or a long script, a reply may be waiting. A hidden tab's timers are always late.
    if (now - tickTime > POLL_INTERVAL_MS) {
      if (replyDeadline < Infinity) replyDeadline = now + PROBE_TIMEOUT_MS;
      if (!document.hidden) probeSocket();
    }
    tickTime = now;
    const previousUnsentBytes = unsentBytes;
    unsentBytes = kernel._ws?.bufferedAmount ?? 0;
    const isUploading = previousUnsentBytes - unsentBytes > MIN_UPLOAD_BYTES_PER_TICK;
    if (isUploading && replyDeadline < Infinity) replyDeadline = now + REPLY_TIMEOUT_MS;
    if (isConnected() && now > replyDeadline) reconnect();
    if (now >= pollTime || (!isConnected() && pollTime < Infinity)) pollServer();
  }, TICK_MS);
}

// Voila shows no error when its kernel dies, and the controls would move above stale numbers.
function showConnectionNotice(state) {
  for (const root of document.querySelectorAll(".te-app, .te-panel")) root.inert = state !== "connected";
  document.querySelector(".te-disconnected")?.remove();
  if (state === "connected") return;
  const notice = Object.assign(document.createElement("p"), { className: "te-disconnected", role: "alert" });
  const viewUrl = document.querySelector(".te-share input")?.value || location.href;
  const link = Object.assign(document.createElement("a"), { href: viewUrl, textContent: "open this view again" });
  const cause =
    state === "gone"
      ? "The server has ended this session, perhaps because it was idle. To go on, "
      : "The connection to the server is lost. This page keeps trying. If it does not come back, ";
  notice.append(cause, link, ".");
  document.body.append(notice);
}

// A model sends one update at a time. If the reply to one is lost, its control would never send again.
function releaseUpdates(manager) {
  for (const model of manager._modelsSync.values()) {
    Object.assign(model, { _pending_msgs: 0, _msg_buffer: null });
    model._expectedEchoMsgIds?.clear();
  }
}

// Watches the connection of a Voila page. Every call but the first does nothing.
function watchConnection(manager) {
  const { kernel } = manager;
  if (kernel.triadExplorerWatched) return;
  kernel.triadExplorerWatched = true;

  let isGone = false;
  const reportGone = () => {
    isGone = true;
    showConnectionNotice("gone");
    kernel.dispose();
  };
  keepConnected(kernel, reportGone);
  // A restarted kernel knows none of these widgets.
  kernel.statusChanged.connect((_, status) => /dead|restarting/.test(status) && setTimeout(reportGone));

  // On connecting, the manager loads every state again, unless it still waits for an earlier load.
  let restoreTimer;
  let restoreTimeout = REPLY_TIMEOUT_MS;
  const restoreLater = (delay) => {
    restoreTimer = setTimeout(() => {
      manager.restoreWidgets();
      restoreLater((restoreTimeout *= 2));
    }, delay);
  };
  kernel.connectionStatusChanged.connect((_, status) => {
    clearTimeout(restoreTimer);
    if (isGone || kernel.isDisposed) return;
    if (status === "connected") return restoreLater((restoreTimeout = REPLY_TIMEOUT_MS));
    manager._kernelRestoreInProgress = false;
    releaseUpdates(manager);
    showConnectionNotice("lost");
  });
  manager.restored.connect(() => {
    if (isGone || kernel.connectionStatus !== "connected") return;
    clearTimeout(restoreTimer);
    showConnectionNotice("connected");
  });
  if (kernel.connectionStatus !== "connected") showConnectionNotice("lost");

  // Voila shuts the kernel down on `beforeunload`, even if the page then stays or is cached.
  window.addEventListener("beforeunload", () => setTimeout(reportGone, UNLOAD_DELAY_MS));
  window.addEventListener("pageshow", ({ persisted }) => persisted && kernel.isDisposed && location.reload());
}

