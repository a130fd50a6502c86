// Where unsent entries wait. It is IndexedDB, because that can hold a recording.

const STORE = "entries";
let opened = null;

function open() {
  const request = indexedDB.open("outbox");
  request.onupgradeneeded = () => request.result.createObjectStore(STORE, { keyPath: "key" });
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** Settles only once the change is on the disk. */
async function run(mode, ask) {
  opened ??= open();
  const transaction = (await opened).transaction(STORE, mode, { durability: "strict" });
  const request = ask(transaction.objectStore(STORE));
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve(request.result);
    transaction.onabort = () => reject(transaction.error);
  });
}

export const store = {
  all: () => run("readonly", (entries) => entries.getAll()),
  put: (entry) => run("readwrite", (entries) => entries.put(entry)),
  delete: (key) => run("readwrite", (entries) => entries.delete(key)),
};
