// A node-opcua server on loopback, driven by JSON lines on standard input. See ../servers.py.
const readline = require("node:readline");
const path = require("node:path");
const ua = require("node-opcua");

const config = JSON.parse(process.argv[2]);
const reply = (value) => process.stdout.write(`\n=${JSON.stringify(value ?? null)}\n`);
const certificates = (name, accept) =>
  new ua.OPCUACertificateManager({
    rootFolder: path.join(config.folder, name),
    automaticallyAcceptUnknownCertificate: accept,
  });

async function main() {
  const limit = config.limit;
  const server = new ua.OPCUAServer({
    port: config.port,
    host: "127.0.0.1",
    hostname: "127.0.0.1",
    serverCertificateManager: certificates("pki", !config.trusts_nobody),
    userCertificateManager: certificates("users", true),
    userManager: { isValidUser: (user, password) => user === config.user && password === config.password },
    securityPolicies: ["None", "Basic256Sha256", "Aes128_Sha256_RsaOaep", "Aes256_Sha256_RsaPss"].map(
      (name) => ua.SecurityPolicy[name],
    ),
    maxConnectionsPerEndpoint: 100,
    serverCapabilities: {
      maxSessions: 100,
      minSupportedSampleRate: 0,
      operationLimits: limit
        ? { maxMonitoredItemsPerCall: limit, maxNodesPerRead: limit, maxNodesPerWrite: limit }
        : {},
    },
  });
  await server.initialize();
  const space = server.engine.addressSpace;
  for (let i = 0; i < config.namespaces_before; i++) space.registerNamespace(`urn:other:${i}`);
  const tags = new Map();
  let plant;

  function write({ name, value, type, time, status, history }) {
    if (!plant) {
      const organizedBy = space.rootFolder.objects;
      plant = space.registerNamespace("urn:plant").addObject({ organizedBy, browseName: "Plant" });
    }
    const isNew = !tags.has(name);
    if (isNew) {
      const options = { componentOf: plant, nodeId: `s=${name}`, browseName: name, dataType: type };
      tags.set(name, plant.namespace.addVariable({ ...options, minimumSamplingInterval: 0 }));
    }
    const variant = { dataType: ua.DataType[type], value };
    tags.get(name).setValueFromSource(variant, ua.StatusCodes[status], new Date(Math.round(time * 1000)));
    if (isNew && history) space.installHistoricalDataNode(tags.get(name), { maxOnlineValues: 10000 });
  }

  async function storm({ names, rounds, period }) {
    const start = Date.now();
    for (let round = 1; round <= rounds; round++) {
      const time = Date.now() / 1000;
      names.forEach((name) => write({ name, value: round + 0.5, type: "Double", time, status: "Good" }));
      await new Promise((done) => setTimeout(done, Math.max(1, start + round * period * 1000 - Date.now())));
    }
  }

  const commands = {
    write: ({ tags }) => tags.forEach(write),
    read: ({ name }) => tags.get(name).readValue().value.value,
    start: () => server.start().then(() => null),
    storm,
  };
  for await (const line of readline.createInterface({ input: process.stdin })) {
    const command = JSON.parse(line);
    reply(await commands[command.do](command));
  }
  process.exit(0);
}

main().catch((error) => {
  console.error(error);
  process.exit(1);
});
