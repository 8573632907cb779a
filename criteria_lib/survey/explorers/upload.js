// Sends a file in pieces, since Jupyter drops the connection on a message of over 10 MB.

const PIECE_BYTES = 4_000_000;

function render({ model, el }) {
  el.innerHTML = `<button class="jupyter-widgets jupyter-button widget-button">Upload a file</button>
    <input type="file" hidden>`;
  const [button, input] = el.children;
  button.onclick = () => input.click();
  input.onchange = async () => {
    const [file] = input.files;
    if (!file) return;
    const { name, size } = file;
    const sent = size > model.get("most_bytes") ? 0 : size; // Python then names the limit
    button.disabled = true;
    try {
      for (let start = 0; start < sent; start += PIECE_BYTES) {
        model.send({ start }, undefined, [await file.slice(start, start + PIECE_BYTES).arrayBuffer()]);
      }
      model.send({ name, size });
    } finally {
      button.disabled = false;
      input.value = ""; // so that a mended file of the same name can be chosen again
    }
  };
}

export default { render };
