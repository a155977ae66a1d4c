// The app's source of data: its server, which holds the answers and links again.
const BUSY_POLL = 80, IDLE_POLL = 1000;

const source = {
  isLive: true,
  marks: new Marks(),
  state: null,
  revision: -1, // of `marks`

  async start(onChange) {
    this.onChange = onChange;
    document.addEventListener("visibilitychange", () => document.hidden || this.poll());
    await this.poll();
  },

  async poll() {
    clearTimeout(this.timer);
    const turn = this.turn = {};
    let state;
    try {
      state = await ask("state");
      const loaded = state.revision > this.revision && await ask("marks");
      if (loaded && loaded.revision > this.revision) [this.marks, this.revision] = [new Marks(loaded.marks), loaded.revision];
    } catch (error) {
      state = { ...this.state, linking: false, problem: error.message };
    }
    if (turn !== this.turn) return;
    const isNew = JSON.stringify(state) !== JSON.stringify(this.state);
    this.state = state;
    if (isNew) this.onChange();
    if (state.problem !== GONE && !this.isStopped) this.timer = setTimeout(() => this.poll(), state.linking ? BUSY_POLL : IDLE_POLL);
  },

  async save(title, changes) {
    try {
      const { revision } = await ask("marks", [], { title, changes });
      if (revision === this.revision + 1) [this.marks, this.revision] = [this.marks.with(changes), revision];
      return revision;
    } finally {
      await this.poll();
    }
  },

  async pair(rows) {
    const found = await ask("pair", rows.map((row) => ["row", row]));
    return { ...found.pair, rows: found.pair.rows.map(rowReader(found.rows)) };
  },

  async clusters({ around = [], ...parameters }) {
    const found = await ask("clusters", [...Object.entries(parameters), ...around.map((row) => ["row", row])]);
    const clusterAt = clusterReader(found.clusters, rowReader(found.rows)), hits = new Set(found.clusters.hits);
    return { ...found, clusters: found.clusters.sizes.map((_, place) => clusterAt(place, hits)) };
  },

  async unmatched(parameters) {
    const found = await ask("unmatched", parameters);
    return { total: found.total, offers: offersOf(found.unmatched, rowReader(found.rows)) };
  },

  async stop() {
    await ask("stop", [], {});
    this.isStopped = true;
    clearTimeout(this.timer);
    [this.turn, this.state] = [null, { ...this.state, problem: GONE }];
    this.onChange();
  },
};
