export function Logo() {
  return (
    <span class="logo">
      <svg viewBox="0 0 32 32" aria-hidden="true">
        <rect width="32" height="32" rx="9" />
        <path d="M5.5 16c3-5 6.5-7 10.5-7s7.5 2 10.5 7c-3 5-6.5 7-10.5 7s-7.5-2-10.5-7z" />
        <circle cx="16" cy="16" r="3" />
      </svg>
      <span>Painwatch</span>
    </span>
  );
}
