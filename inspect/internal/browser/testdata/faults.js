// Lists what is wrong with how the page looks now. The browser tests evaluate it.
(() => {
  const faults = [];
  const channels = colour => colour.match(/[\d.]+/g).map(Number);
  const luminance = colour => {
    const [r, g, b] = channels(colour).map(c => c <= 10.3 ? c / 3294.6 : ((c / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b;
  };
  const ground = element => {
    const colour = getComputedStyle(element).backgroundColor;
    return channels(colour)[3] === 0 ? ground(element.parentElement) : colour;
  };

  if (document.querySelector('main.stale')) faults.push('waits for the program');
  if (document.documentElement.scrollWidth > document.documentElement.clientWidth) faults.push('scrolls sideways');
  if (luminance(ground(document.body)) < 0.5 !== matchMedia('(prefers-color-scheme: dark)').matches) faults.push('ignores the colour scheme');
  if (window.broken || document.querySelector('main img, main script')) faults.push('has taken text for markup');
  for (const {name} of performance.getEntriesByType('resource')) {
    if (!name.startsWith(`${location.origin}/`)) faults.push(`loads ${name}`);
  }
  for (const element of document.body.querySelectorAll('*')) {
    if (!element.checkVisibility()) continue;
    if (element.matches('input, select, canvas') && !element.labels?.length && !element.ariaLabel) faults.push(`#${element.id} has no label`);
    if (![...element.childNodes].some(node => node instanceof Text && node.data.trim())) continue;
    const style = getComputedStyle(element);
    const [darker, lighter] = [style.color, ground(element)].map(luminance).sort((a, b) => a - b);
    if ((lighter + 0.05) / (darker + 0.05) < 4.5) faults.push(`"${element.textContent}" has too little contrast`);
    if (parseFloat(style.fontSize) < 12) faults.push(`"${element.textContent}" is too small`);
  }
  return faults;
})()
