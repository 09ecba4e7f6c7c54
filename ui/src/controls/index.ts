// These exports are in the entry chunk. Import `CopyButton`, `Tabs` and `TaskProgress` from their own modules.

export { Button, Chip, IconButton } from "./Button";
export { CodeBlock, FileText } from "./CodeBlock";
export { DescriptionList } from "./DescriptionList";
export { DetailPane } from "./DetailPane";
export { confirmAction, Dialog, DialogButtons, DialogHost, openDialog, promptDialog } from "./Dialog";
export { Disclosure } from "./Disclosure";
export { Field, Input, Select, TextArea } from "./Field";
export { FilePath, showInFileManager } from "./FilePath";
export { IncrementalList } from "./IncrementalList";
export { InlineCodeText } from "./InlineCodeText";
export { Markdown } from "./Markdown";
export { Menu, type MenuAction, type MenuItem } from "./Menu";
export { Screen } from "./Screen";
export { SearchBox } from "./SearchBox";
export { Section } from "./Section";
export { preloadIcons, SkillIcon, Tile } from "./SkillIcon";
export { Spinner } from "./Spinner";
export { Empty, Loading, QueryBoundary } from "./States";
export { Badge, ErrorNotice, Kbd, Notice, type Tone } from "./Status";
export { dismissErrorToasts, showToast, ToastHost, toastError, undoLatestAction } from "./Toast";
export { Checkbox, Radio, Switch } from "./Toggle";
export { VirtualList } from "./VirtualList";
