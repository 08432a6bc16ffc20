<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>local.paddock.paddock</id>
  <name>Paddock</name>
  <summary>Run coding agents in a sandbox, and review their work</summary>
  <metadata_license>MIT</metadata_license>
  <project_license>MIT</project_license>
  <developer_name>The Paddock maintainers</developer_name>
  <description>
    <p>
      Paddock runs a coding agent in a sandbox on your own machine, on a copy of your project and with your own tools.
    </p>
    <ul>
      <li>See each program that it starts and each connection that it makes</li>
      <li>Answer when it wants more</li>
      <li>Let it use your API keys without holding them</li>
      <li>Review its diff before anything reaches your project</li>
    </ul>
  </description>
  <launchable type="desktop-id">paddock.desktop</launchable>
  <provides>
    <binary>paddock</binary>
    <binary>paddock-gui</binary>
  </provides>
  <requires>
    <kernel version="6.1" compare="ge">Linux</kernel>
  </requires>
  <content_rating type="oars-1.1"/>
</component>
