/** Returns the address of a page, such as `href("bed", "12")`. */
export const href = (...steps: (string | number)[]) =>
  `#/${steps.map(encodeURIComponent).join("/")}`;
