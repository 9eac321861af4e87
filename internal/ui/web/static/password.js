// The code comes in the address's fragment, which no server is sent, so no log or page holds it.
if (location.hash.length > 1) {
  document.forms[0].elements.code.value = location.hash.slice(1);
  document.getElementById("code-field").hidden = true;
}
